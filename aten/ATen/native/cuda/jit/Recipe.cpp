// From a plan to a job: first the types of each operand, then the layout that they share.
#include <ATen/native/cuda/jit/Recipe.h>
#include <ATen/native/functors/Activation.h>

#include <algorithm>

namespace at::native::cuda::jit {
namespace {

// The most that a thread can load or store with one instruction.
constexpr int64_t kWidestAccess = 16;

// What the declaration of a functor says about it.
struct Traits {
  bool returns_bool;
  bool takes_condition;
  bool takes_exact_numbers;
  bool scales;
  bool divides;
};

template <class Functor>
concept TakesExactNumbers = Functor::kTakesExactNumbers;
template <class Functor>
concept Scales = Functor::kScales;
template <class Functor>
concept Divides = Functor::kDivides;

template <class Functor, class Result, class First, class... Rest>
constexpr Traits traits_of(Result (Functor::* /*call*/)(First, Rest...) const) {
  return {std::is_same_v<Result, bool>, std::is_same_v<First, bool>, TakesExactNumbers<Functor>,
          Scales<Functor>, Divides<Functor>};
}

template <template <class> class Functor, Domain kDomain>
using Instance = Functor<std::conditional_t<computes_in(kDomain, kFloat), float, int64_t>>;

constexpr Traits kTraits[] = {
#define AT_POINTWISE_ROW(Name, domain) \
  traits_of(&Instance<functors::Name, Domain::domain>::operator()),
    AT_FORALL_POINTWISE(AT_POINTWISE_ROW)
#undef AT_POINTWISE_ROW
};

// The CPU computes in the same types. Each holds every value of `dtype`, or for UInt64 its bits.
ScalarType computed_dtype(ScalarType dtype) {
  if (isFloatingType(dtype)) return dtype == kDouble ? kDouble : kFloat;
  if (dtype == kComplexHalf) return kComplexFloat;
  if (isBarebonesUnsignedType(dtype)) return kLong;
  if (dtype == kChar || dtype == kShort) return kInt;
  return dtype == kBool ? kByte : dtype;
}

// A dtype whose elements are as wide, and keep their bits on the way through a kernel.
ScalarType bits_dtype(ScalarType dtype) {
  switch (elementSize(dtype)) {
    case 1: return kByte;
    case 2: return kShort;
    case 4: return kInt;
    case 8: return kLong;
    default: return dtype;
  }
}

Slot slot_with(const Scalar& number, ScalarType dtype) {
  alignas(16) Slot slot{.bytes = {}};
  impl::write_scalar(slot.bytes, dtype, number);
  return slot;
}

// `number` as an element of `dtype`, whose bits are then read as one of `seen_as`.
Scalar rounded(const Scalar& number, ScalarType dtype, ScalarType seen_as) {
  alignas(16) const Slot slot = slot_with(number, dtype);
  return impl::read_scalar(slot.bytes, seen_as);
}

void set_number(Job& job, size_t k, const Scalar& number) {
  job.recipe.operands[k].access = Access::Number;
  job.operands.slots[k] = slot_with(number, job.recipe.computed);
}

void set_array(Job& job, size_t k, char* address, ScalarType stored, ScalarType via) {
  job.recipe.operands[k] = {Access::Packed, stored, via};
  job.operands.slots[k].address = address;
}

// Copies the sizes and strides, without the dimensions of size 1.
void set_dimensions(Job& job, const impl::LoopPlan& plan) {
  for (size_t d = 0; d < plan.shape.size(); ++d) {
    const int64_t size = plan.shape[d];
    if (size == 1) continue;
    Dimension& dim = job.dims.emplace_back(Dimension{size, UINT64_MAX / size + 1, {}});
    for (size_t k = 0; k < plan.operands.size(); ++k) dim.strides[k] = plan.operands[k].strides[d];
  }
  if (job.dims.empty()) {  // One element counts as contiguous.
    Dimension& dim = job.dims.emplace_back(Dimension{1, 0, {}});
    for (size_t k = 0; k < plan.operands.size(); ++k) {
      if (plan.operands[k].constant) continue;
      dim.strides[k] = static_cast<int64_t>(elementSize(plan.operands[k].dtype));
    }
  }
  job.operands.count = plan.numel();
  job.recipe.rank = static_cast<uint8_t>(job.dims.size());
}

// Whether every pack of operand `k` is contiguous, and aligned as one load needs.
bool lies_in_packs(const Job& job, size_t k, int64_t pack) {
  const auto bytes = static_cast<int64_t>(elementSize(job.recipe.operands[k].stored));
  const auto is_aligned = [&](int64_t offset) { return offset % (pack * bytes) == 0; };
  if (job.dims[0].strides[k] != bytes) return false;
  if (job.operands.count < pack) return true;  // It has none.
  return is_aligned(reinterpret_cast<intptr_t>(job.operands.slots[k].address)) &&
         std::all_of(job.dims.begin() + 1, job.dims.end(),
                     [&](const Dimension& dim) { return is_aligned(dim.strides[k]); });
}

// A pack is 16 bytes of the widest operand if all allow that, and otherwise one element.
void choose_pack(Job& job) {
  OperandRecipe* operands = job.recipe.operands;
  const auto is_array = [&](size_t k) { return operands[k].access == Access::Packed; };
  const auto repeats = [&](size_t k) { return k > 0 && job.dims[0].strides[k] == 0; };
  int64_t pack = kWidestAccess;
  for (size_t k = 0; k < kOperands; ++k) {
    if (!is_array(k) || repeats(k)) continue;
    pack = std::min(pack, kWidestAccess / static_cast<int64_t>(elementSize(operands[k].stored)));
  }
  if (job.dims.size() > 1 && job.dims[0].size % pack != 0) return;
  for (size_t k = 0; k < kOperands; ++k) {
    if (is_array(k) && !repeats(k) && !lies_in_packs(job, k, pack)) return;
  }
  job.recipe.pack = static_cast<uint8_t>(pack);
  for (size_t k = 0; k < kOperands; ++k) {
    if (is_array(k) && repeats(k)) operands[k].access = Access::Repeated;
  }
}

// Arithmetic in 64 bits takes several instructions, which matters once indices must be divided.
void choose_index(Job& job) {
  if (job.dims.size() == 1) return;
  constexpr int64_t kLimit = INT32_MAX - elements_per_block(kWidestAccess);
  job.recipe.is_wide = job.operands.count > kLimit;
  for (size_t k = 0; k < kOperands; ++k) {
    int64_t reach = 0;
    for (const Dimension& dim : job.dims) reach += (dim.size - 1) * std::abs(dim.strides[k]);
    job.recipe.is_wide |= reach > kLimit;
  }
}

void set_layout(Job& job, const impl::LoopPlan& plan) {
  set_dimensions(job, plan);
  choose_pack(job);
  choose_index(job);
}

void raise_zero_divisor(const int64_t* /*values*/) {
  AT_ERROR("ZeroDivisionError: an integer is divided by 0");
}

}  // namespace

int64_t Job::blocks() const { return (operands.count - 1) / elements_per_block(recipe.pack) + 1; }

Job pointwise_job(Pointwise functor, const impl::LoopPlan& plan,
                  const FunctorParameters& parameters) {
  const Traits& traits = kTraits[static_cast<size_t>(functor)];
  const ScalarType common = plan.common_dtype;
  const ScalarType computed = computed_dtype(common);
  Job job;
  job.recipe.functor = functor;
  job.recipe.computed = computed;

  const impl::LoopOperand& out = plan.operands[0];
  set_array(job, 0, out.data, out.dtype, traits.returns_bool ? out.dtype : common);
  for (size_t k = 1; k < plan.operands.size(); ++k) {
    // An input is rounded to the common dtype, as if by `to()`. But a factor such as a loss scale
    // may not fit in 16 bits where the product does, so it keeps all that can be computed with.
    const impl::LoopOperand& in = plan.operands[k];
    const bool is_one_factor = traits.scales && k == 2 && in.dtype != common &&
                               std::ranges::count(in.strides, 0) == std::ssize(in.strides);
    const bool is_exact =
        (in.constant || is_one_factor) && traits.takes_exact_numbers && isFloatingType(computed);
    const ScalarType via = traits.takes_condition && k == 1 ? kBool : is_exact ? computed : common;
    if (in.constant) {
      set_number(job, k, rounded(*in.constant, via, via));
    } else {
      set_array(job, k, in.data, in.dtype, via);
    }
  }
  set_layout(job, plan);

  for (size_t p = 0; p < parameters.size(); ++p) {
    job.constants.parameters[p] = slot_with(parameters[p], computed);
  }
  if (traits.divides && isIntegralType(computed, /*includeBool=*/false)) {
    job.constants.fault = c10::cuda::impl::fault_slot();
    job.constants.raise_zero_divisor = raise_zero_divisor;
  }
  return job;
}

Job copy_job(const impl::LoopPlan& plan) {
  const impl::LoopOperand& to = plan.operands[0];
  const impl::LoopOperand& from = plan.operands[1];
  // What converts nothing only moves bits, so dtypes of one width share their kernels.
  const bool converts = !from.constant && from.dtype != to.dtype;
  const ScalarType target = converts ? to.dtype : bits_dtype(to.dtype);
  const ScalarType source = converts ? from.dtype : target;
  Job job;
  job.recipe.computed = computed_dtype(source);
  set_array(job, 0, to.data, target, source == kUInt64 ? source : target);
  if (from.constant) {
    set_number(job, 1, rounded(*from.constant, to.dtype, target));
  } else {
    set_array(job, 1, from.data, source, source);
  }
  set_layout(job, plan);
  return job;
}

}  // namespace at::native::cuda::jit
