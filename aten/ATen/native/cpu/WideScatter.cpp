// Scatters whose totals are kept in a wide type. See Note [Scatters round once].
//
// If the destination is small beside the updates, all of it is widened. Otherwise a counting sort
// groups the updates by their destination, and each group is folded in order. An update is then a
// whole row if the row has one index, and else one element.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/ConvertRun.h>
#include <ATen/native/cpu/ScatterKernel.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Simd.h>
#include <absl/container/flat_hash_map.h>

#include <numeric>

namespace at::native::cpu {
namespace {

int64_t bytes_of(ScalarType dtype) { return static_cast<int64_t>(elementSize(dtype)); }

// That of functors::Combined.
ScalarType wide_dtype(ScalarType dtype) {
  return !isFloatingType(dtype) ? kLong : dtype == kDouble ? kDouble : kFloat;
}

// Shows `visit` where each update goes, and where it comes from.
template <class Visit>
void for_each_update(const impl::LoopPlan& plan, const Picker& picker, Visit visit) {
  const Triple<int64_t> steps = steps_along(plan, 0);
  const bool by_rows = updates_rows(plan);
  plan.for_each_row(0, plan.numel(), [&](char** data, const int64_t* /*strides*/, int64_t count) {
    Triple<char*> at{data[0], data[1], data[2]};
    for (count = by_rows ? 1 : count; count > 0; --count, at = advanced(at, steps, 1))
      visit(at.to + picker.offset(at.index), at.from);
  });
}

// Rows lie a power of two apart, so an address's own low bits would not tell them apart.
struct AddressHash {
  size_t operator()(const char* address) const {
    const uint64_t mixed = reinterpret_cast<uintptr_t>(address) * 0x9E3779B97F4A7C15;
    return mixed ^ (mixed >> 32);
  }
};

struct Groups {
  Groups(const impl::LoopPlan& plan, const Picker& picker);

  int64_t width;                     // The elements in an update.
  std::vector<char*> destinations;   // One for each group.
  std::vector<int64_t> bounds{0};    // Group `g` has the sources from bounds[g] to bounds[g + 1].
  std::vector<const char*> sources;  // One for each update.
};

Groups::Groups(const impl::LoopPlan& plan, const Picker& picker)
    : width(updates_rows(plan) ? plan.shape[0] : 1), sources(plan.numel() / width) {
  // Number the destinations from 1, and count the updates of each.
  std::vector<int64_t> numbers(sources.size());
  absl::flat_hash_map<char*, int64_t, AddressHash> number_of(sources.size());
  for_each_update(plan, picker, [&, next = numbers.data()](char* to, const char*) mutable {
    int64_t& number = number_of[to];
    if (number == 0) {
      destinations.push_back(to);
      bounds.push_back(0);
      number = std::ssize(destinations);
    }
    ++bounds[number];
    *next++ = number;
  });

  // Each count becomes the start of its group, and has grown to its end once the group is filled.
  std::exclusive_scan(bounds.begin(), bounds.end(), bounds.begin(), int64_t{0});
  for_each_update(plan, picker, [&, next = numbers.data()](const char*, const char* from) mutable {
    sources[bounds[*next++]++] = from;
  });
}

// Turns `count` totals into means, of as many updates as `counts` says, `step` apart.
template <class Wide>
void divide(void* sums, int64_t count, const int64_t* counts, int64_t step, bool counts_self) {
  auto* totals = static_cast<Wide*>(sums);
  for (int64_t i = 0; i < count; ++i, counts += step) {
    if (*counts > 0) totals[i] = functors::mean_of(totals[i], *counts + (counts_self ? 1 : 0));
  }
}

auto divider(ScalarType wide) {
  return wide == kFloat ? divide<float> : wide == kDouble ? divide<double> : divide<int64_t>;
}

using Sources = ArrayRef<const char*>;

template <class T>
void fold_elements(Indexed access, char* to, Sources sources, const IndexedOptions& options) {
  using Wide = functors::Combined<T>;
  const Wide alpha = access == Indexed::Multiply ? 1 : options.alpha_for<T>();
  // NOLINTBEGIN(bugprone-signed-char-misuse): an int8 is a number.
  auto total = static_cast<Wide>(*reinterpret_cast<T*>(to));
  for (const char* source : sources) {
    total = functors::combine(access, total,
                              alpha * static_cast<Wide>(*reinterpret_cast<const T*>(source)));
  }
  // NOLINTEND(bugprone-signed-char-misuse)
  if (access == Indexed::Mean)
    total = functors::mean_of(total, std::ssize(sources) + (options.counts_self ? 1 : 0));
  *reinterpret_cast<T*>(to) = static_cast<T>(total);
}

// The totals of a part of the row stay in the cache while every source is combined into them.
void fold_rows(Indexed access, const impl::LoopPlan& plan, char* to, Sources sources,
               const IndexedOptions& options) {
  constexpr int64_t kRun = 1024;
  const ScalarType dtype = plan.operands[0].dtype;
  const Conversion widening{dtype, dtype, wide_dtype(dtype)};
  const Pointwise functor = access == Indexed::Multiply ? Pointwise::Mul : Pointwise::Add;
  const simd::RowFunction combine = simd::pointwise_row(functor, widening.computed).function;
  const Triple<int64_t> steps = steps_along(plan, 0);
  const int64_t updates = std::ssize(sources);
  TileBuffer totals;
  TileBuffer values;
  const void* inputs[] = {totals.bytes, values.bytes};
  for (int64_t first = 0; first < plan.shape[0]; first += kRun) {
    const int64_t count = std::min(kRun, plan.shape[0] - first);
    const Tile part{to + first * steps.to, steps.to, 0, count, 1};
    load_tile(totals, part, widening);
    for (const char* source : sources) {
      load_tile(values, {const_cast<char*>(source) + first * steps.from, steps.from, 0, count, 1},
                widening);
      combine(totals.bytes, inputs, count, &options.alpha);
    }
    if (access == Indexed::Mean)
      divider(widening.computed)(totals.bytes, count, &updates, 0, options.counts_self);
    store_tile(part, totals, widening);
  }
}

void scatter_in_groups(Indexed access, const impl::LoopPlan& plan, const Picker& picker,
                       const IndexedOptions& options) {
  const Groups groups(plan, picker);
  const auto fold =
      c10::impl::visit_dtype(plan.operands[0].dtype, []<class T>() { return &fold_elements<T>; });
  const int64_t count = std::ssize(groups.destinations);
  const int64_t grain = 1 + internal::GRAIN_SIZE / (plan.numel() / count);
  parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
    for (int64_t g = begin; g < end; ++g) {
      const Sources sources(groups.sources.data() + groups.bounds[g],
                            groups.bounds[g + 1] - groups.bounds[g]);
      groups.width == 1 ? fold(access, groups.destinations[g], sources, options)
                        : fold_rows(access, plan, groups.destinations[g], sources, options);
    }
  });
}

// How many elements the updates could reach, if those have no gaps between them, and else 0.
int64_t dense_reach(const impl::LoopPlan& plan, const Picker& picker) {
  SmallVector<std::pair<int64_t, int64_t>, 8> dims;  // Strides, and sizes.
  for (const PickedDim& dim : picker.dims()) dims.emplace_back(dim.byte_stride, dim.size);
  for (size_t d = 0; d < plan.shape.size(); ++d)
    dims.emplace_back(plan.operands[0].strides[d], plan.shape[d]);
  std::sort(dims.begin(), dims.end());
  int64_t reach = 1;
  for (const auto& [stride, size] : dims) {
    if (stride == 0 || size == 1) continue;
    if (stride != reach * bytes_of(plan.operands[0].dtype)) return 0;
    reach *= size;
  }
  return reach;
}

// Scatters into `array`, which lies as the destination does, and has elements of `dtype`.
void scatter_into(void* array, ScalarType dtype, Indexed access, impl::LoopPlan plan,
                  const Picker& picker, const Scalar& alpha) {
  impl::LoopOperand& to = plan.operands[0];
  const int64_t scale = bytes_of(dtype) / bytes_of(to.dtype);
  to.data = static_cast<char*>(array);
  to.dtype = dtype;
  for (int64_t& stride : to.strides) stride *= scale;
  std::vector<PickedDim> dims = picker.dims().vec();
  for (PickedDim& dim : dims) dim.byte_stride *= scale;
  scatter(access, plan, Picker(plan, dims), alpha);
}

void scatter_widened(Indexed access, const impl::LoopPlan& plan, const Picker& picker,
                     const IndexedOptions& options, int64_t reach) {
  char* const stored = plan.operands[0].data;
  const ScalarType dtype = plan.operands[0].dtype;
  const ScalarType wide = wide_dtype(dtype);
  const bool is_mean = access == Indexed::Mean;
  const Scratch<char> totals(reach * bytes_of(wide));
  const Scratch<int64_t> counts(is_mean ? reach : 0);
  parallel_for(0, reach, internal::GRAIN_SIZE, [&](int64_t begin, int64_t end) {
    convert_run(totals.data() + begin * bytes_of(wide), wide, stored + begin * bytes_of(dtype),
                dtype, end - begin);
    if (is_mean) std::fill(counts.data() + begin, counts.data() + end, 0);
  });

  scatter_into(totals.data(), wide, is_mean ? Indexed::Accumulate : access, plan, picker,
               options.alpha);
  if (is_mean) {
    int64_t one = 1;
    impl::LoopPlan ones = plan;
    ones.operands[1] = {&one, kLong};
    ones.operands[1].strides.resize(plan.shape.size(), 0);
    scatter_into(counts.data(), kLong, Indexed::Accumulate, ones, picker, 1);
  }

  parallel_for(0, reach, internal::GRAIN_SIZE, [&](int64_t begin, int64_t end) {
    char* part = totals.data() + begin * bytes_of(wide);
    if (is_mean) divider(wide)(part, end - begin, counts.data() + begin, 1, options.counts_self);
    convert_run(stored + begin * bytes_of(dtype), dtype, part, wide, end - begin);
  });
}

}  // namespace

void scatter_rounding_once(Indexed access, const impl::LoopPlan& plan, const Picker& picker,
                           const IndexedOptions& options) {
  if (access != Indexed::Mean && scatter_by_lines(access, plan, picker, options.alpha)) return;

  // Grouping an update costs as much as widening dozens of elements, unless it is a long row.
  const bool has_long_rows = updates_rows(plan) && plan.shape[0] >= 256;
  const int64_t reach = has_long_rows ? 0 : dense_reach(plan, picker);
  if (reach > 0 && reach <= 32 * plan.numel())
    return scatter_widened(access, plan, picker, options, reach);
  scatter_in_groups(access, plan, picker, options);
}

}  // namespace at::native::cpu
