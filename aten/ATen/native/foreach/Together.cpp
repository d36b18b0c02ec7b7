#include <ATen/EmptyTensor.h>
#include <ATen/native/foreach/Together.h>
#include <ATen/native/stubs/Lists.h>
#include <c10/core/DualLevel.h>
#include <c10/core/GradMode.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <algorithm>
#include <cmath>

namespace at::native {
namespace {

using impl::DeviceArgument;

// Whether a plain operator on `tensor` would only count its write, and launch a kernel.
bool goes_straight_to_backend(const Tensor& tensor) {
  if (!tensor.defined() || (tensor.requires_grad() && GradMode::is_enabled())) return false;
  if (c10::impl::is_dual_level_open()) return false;
  const c10::impl::LocalDispatchKeySet local = c10::impl::tls_local_dispatch_key_set();
  const DispatchKeySet idle =
      c10::autograd_dispatch_keyset_with_ADInplaceOrView.add(DispatchKey::BackendSelect);
  const DispatchKeySet keys = (tensor.key_set() | local.included_) - local.excluded_ - idle;
  return isBackendDispatchKey(keys.highestPriorityTypeId());
}

// The bytes from a tensor's first element to its last, and its place in its list.
struct Extent {
  Extent(const Tensor& tensor, size_t place)
      : begin(reinterpret_cast<uintptr_t>(tensor.const_data_ptr())), index(place) {
    int64_t last = 0;
    for (int64_t d = 0; d < tensor.dim(); ++d) last += (tensor.size(d) - 1) * tensor.stride(d);
    end = begin + (last + 1) * tensor.element_size();
  }

  uintptr_t begin;
  uintptr_t end;
  size_t index;
};

// What a generated wrapper does for a backend's operator.
class ListCall {
 public:
  ListCall(const char* name, TensorList self, bool writes_self, ArrayRef<TensorList> others)
      : arguments_{{"self", self, writes_self ? DeviceArgument::kWritten : 0},
                   {"other", !others.empty() ? others[0] : TensorList()},
                   {"other", others.size() > 1 ? others[1] : TensorList()},
                   {"other", others.size() > 2 ? others[2] : TensorList()}},
        call_(name, arguments_) {}

 private:
  DeviceArgument arguments_[4];
  impl::DeviceCall call_;
};

bool are_same(const Scalar& a, const Scalar& b) {
  if (a.type() != b.type()) return false;
  if (a.isIntegral(/*includeBool=*/true))
    return a.to_unchecked<int64_t>() == b.to_unchecked<int64_t>();
  return a.isFloatingPoint() && a.toDouble() == b.toDouble();
}

bool can_share_a_launch(const PointwisePlan& a, const PointwisePlan& b) {
  return a.functor == b.functor && std::ranges::equal(a.parameters, b.parameters, are_same);
}

void add_dense_operand(impl::LoopPlan& plan, const Tensor& tensor) {
  plan.operands.emplace_back(tensor.data_ptr(), tensor.scalar_type())
      .strides.push_back(tensor.element_size());
}

}  // namespace

Together::Together(const char* name, TensorList self, bool writes_self,
                   std::initializer_list<TensorList> others)
    : name_(name), self_(self), writes_self_(writes_self), others_(others) {}

bool Together::applies() const {
  if (self_.size() < 2 || !self_[0].defined() || !self_[0].device().is_accelerator()) return false;
  const Device device = self_[0].device();
  for (const Tensor& tensor : self_) {
    if (!goes_straight_to_backend(tensor) || tensor.device() != device) return false;
    if (writes_self_ && tensor.is_inference() && !InferenceMode::is_enabled()) return false;
  }
  for (const TensorList list : others_) {
    for (const Tensor& tensor : list) {
      if (!goes_straight_to_backend(tensor)) return false;
      if (tensor.device() != device && !(tensor.is_cpu() && tensor.dim() == 0)) return false;
    }
  }
  return !writes_self_ || !writes_overlap();
}

// A launch takes its tensors in no order, so no step may touch what another writes.
bool Together::writes_overlap() const {
  std::vector<Extent> writes;
  writes.reserve(self_.size());
  for (size_t i = 0; i < self_.size(); ++i) {
    if (self_[i].numel() > 0) writes.emplace_back(self_[i], i);
  }
  std::ranges::sort(writes, {}, &Extent::begin);
  const auto runs_into = [](const Extent& a, const Extent& b) { return a.end > b.begin; };
  if (std::ranges::adjacent_find(writes, runs_into) != writes.end()) return true;

  for (const TensorList list : others_) {
    const bool is_shared = list.size() != self_.size();
    for (size_t i = 0; i < list.size(); ++i) {
      if (list[i].numel() == 0) continue;
      const Extent read(list[i], i);
      auto write = std::ranges::upper_bound(writes, read.begin, {}, &Extent::end);
      for (; write != writes.end() && write->begin < read.end; ++write) {
        if (is_shared || write->index != i) return true;
      }
    }
  }
  return false;
}

void Together::count_writes() const {
  if (c10::impl::tls_local_dispatch_key_set().excluded_.has(DispatchKey::ADInplaceOrView)) return;
  for (const Tensor& tensor : self_) tensor.unsafeGetTensorImpl()->bump_version(name_);
}

std::vector<Tensor> Together::pointwise(Planner plan) const {
  const ListCall call(name_, self_, writes_self_, others_);

  // Every meta function runs first, so that a call that is refused has written nothing.
  std::vector<PointwisePlan> plans;
  std::vector<Tensor> results;
  plans.reserve(self_.size());
  for (size_t i = 0; i < self_.size(); ++i) {
    Output result = writes_self_ ? Output::in_place(self_[i]) : Output();
    plans.push_back(plan(i, result));
    if (!writes_self_) results.push_back(result.take());
  }

  for (size_t next = 0; next < plans.size();) {
    const PointwisePlan& model = plans[next];
    LoopPlans loops;
    loops.reserve(kMostListed);
    do {
      if (plans[next].loop.numel() > 0) loops.push_back(std::move(plans[next].loop));
    } while (++next < plans.size() && loops.size() < kMostListed &&
             can_share_a_launch(model, plans[next]));
    if (!loops.empty()) pointwise_list_stub(model.device, model.functor, loops, model.parameters);
  }
  if (writes_self_) count_writes();
  return results;
}

bool Together::copy(TensorList sources) const {
  for (size_t i = 0; i < self_.size(); ++i) {
    const Tensor& to = self_[i];
    if (!to.is_non_overlapping_and_dense()) return false;
    if (sources.empty()) continue;
    const Tensor& from = sources[i];
    const bool lies_alike =
        from.sizes() == to.sizes() &&
        (from.strides() == to.strides() || (from.is_contiguous() && to.is_contiguous()));
    if (!lies_alike || from.device() != to.device() || from.is_alias_of(to) ||
        (from.is_complex() && !to.is_complex()))
      return false;
  }

  const ListCall call(name_, self_, writes_self_, others_);
  for (size_t next = 0; next < self_.size();) {
    LoopPlans loops;
    for (; next < self_.size() && loops.size() < kMostListed; ++next) {
      if (self_[next].numel() == 0) continue;
      impl::LoopPlan& loop = loops.emplace_back();
      loop.shape.push_back(self_[next].numel());
      add_dense_operand(loop, self_[next]);
      if (sources.empty()) {
        loop.operands.emplace_back(nullptr, kLong).strides.push_back(0);
        loop.operands[1].constant = Scalar(0);
      } else {
        add_dense_operand(loop, sources[next]);
      }
    }
    if (!loops.empty()) copy_list_stub(self_[0].device(), loops);
  }
  count_writes();
  return true;
}

std::vector<Tensor> Together::norms(double order, std::optional<ScalarType> dtype) const {
  std::vector<Tensor> results(self_.size());
  if (order != 1 && order != 2 && order != INFINITY) return results;
  const ListCall call(name_, self_, writes_self_, others_);
  const Device device = self_[0].device();
  for (const ScalarType stored : {kFloat, kBFloat16, kHalf, kDouble}) {
    const ScalarType wanted = dtype.value_or(stored);
    if (wanted != stored && !(wanted == kFloat && isReducedFloatingType(stored))) continue;
    NormsProblem problem{{stored, 0, {}}, order, wanted, {}};
    int& length = problem.arrays.length;
    for (size_t i = 0; i < self_.size(); ++i) {
      const Tensor& x = self_[i];
      if (x.scalar_type() != stored || x.numel() == 0 || !x.is_non_overlapping_and_dense())
        continue;
      results[i] = detail::empty({}, wanted, device);
      problem.results[length] = results[i].data_ptr();
      problem.arrays.at[length++] = {x.data_ptr(), x.numel()};
      if (length < kMostListed) continue;
      norms_stub(device, problem);
      length = 0;
    }
    if (length > 0) norms_stub(device, problem);
  }
  return results;
}

}  // namespace at::native
