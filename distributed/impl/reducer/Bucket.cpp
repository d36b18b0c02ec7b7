#include <ATen/FromBlob.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <autograd/AccumulateGrad.h>
#include <distributed/impl/reducer/Bucket.h>

#include <algorithm>
#include <map>

namespace c10d::impl {
namespace {

using at::Tensor;
namespace autograd = torch::autograd::impl;

Tensor gradient_of(const Tensor& parameter) {
  return autograd::load_grad(autograd::materialize_autograd_meta(parameter));
}

void set_gradient(const Tensor& parameter, Tensor gradient) {
  autograd::store_grad(autograd::materialize_autograd_meta(parameter), std::move(gradient));
}

// A tensor over the same elements whose storage is only those, so that whoever saves or copies a
// gradient does not get the whole bucket.
Tensor with_own_storage(const Tensor& view) {
  return at::from_blob(
      view.data_ptr(), view.sizes(), view.strides(), [kept = view.storage()](void*) {},
      view.options());
}

}  // namespace

// [assign]
std::vector<Members> assign_buckets(const std::vector<Tensor>& parameters, const Members& order,
                                    const std::vector<int64_t>& caps) {
  struct Open {
    Members members;
    int64_t bytes = 0;
  };
  std::map<std::pair<c10::ScalarType, c10::DeviceIndex>, Open> open;
  std::vector<Members> buckets;
  for (const size_t number : order) {
    const Tensor& parameter = parameters[number];
    Open& bucket = open[{parameter.scalar_type(), parameter.device().index()}];
    bucket.members.push_back(number);
    bucket.bytes += static_cast<int64_t>(parameter.nbytes());
    if (bucket.bytes >= caps[std::min(buckets.size(), caps.size() - 1)])
      buckets.push_back(std::exchange(bucket, {}).members);
  }
  for (auto& [kind, bucket] : open) {
    if (!bucket.members.empty()) buckets.push_back(std::move(bucket.members));
  }
  return buckets;
}
// [assign]

Bucket::Bucket(const std::vector<Tensor>& all_parameters, Members members, bool is_shared)
    : members_(std::move(members)), is_shared_(is_shared) {
  for (const size_t number : members_) parameters_.push_back(all_parameters[number]);
}

const Tensor& Bucket::buffer() {
  if (buffer_.defined()) return buffer_;
  int64_t total = 0;
  for (const Tensor& parameter : parameters_) total += parameter.numel();
  const Tensor buffer = at::empty({total}, parameters_[0].options());

  // A gradient lies in memory as its parameter does, which makes the copies in and out straight.
  std::vector<Tensor> views;
  int64_t offset = 0;
  for (const Tensor& parameter : parameters_) {
    const Tensor view = parameter.is_non_overlapping_and_dense()
                            ? buffer.as_strided(parameter.sizes(), parameter.strides(), offset)
                            : buffer.narrow(0, offset, parameter.numel()).view(parameter.sizes());
    views.push_back(view.detach());
    offset += parameter.numel();
  }
  views_ = std::move(views);
  return buffer_ = buffer;
}

const Tensor& Bucket::view(size_t place) {
  buffer();
  return views_[place];
}

void Bucket::collect(size_t place, double scale) {
  Tensor target = view(place);
  const Tensor gradient = gradient_of(parameters_[place]);
  if (!gradient.defined()) return void(target.zero_());

  // Dividing before the sum costs no pass of its own, and keeps a float16 sum from overflowing.
  at::mul_out(target, gradient.is_sparse() ? gradient.to_dense() : gradient,
              at::scalar_tensor(scale, at::kDouble));
  if (is_shared_) set_gradient(parameters_[place], target);
}

void Bucket::deliver(const std::vector<bool>& is_used) {
  bool is_given_away = false;
  for (size_t place = 0; place < members_.size(); ++place) {
    if (!is_used[members_[place]]) continue;
    const Tensor& parameter = parameters_[place];
    const Tensor& mean = view(place);
    if (is_shared_) {
      set_gradient(parameter, mean);
      continue;
    }

    // The plain way is to copy the mean back into the gradient. But if nothing else can see that
    // tensor, the buffer's own memory can take its place, and the next step takes a new buffer.
    Tensor gradient = gradient_of(parameter);
    set_gradient(parameter, Tensor());
    const bool is_dense = gradient.defined() && !gradient.is_sparse();
    const bool is_unseen =
        !is_dense || (!gradient.requires_grad() && autograd::is_sole_owner(gradient));
    if (mean.is_cpu() && is_unseen) {
      gradient = with_own_storage(mean);
      is_given_away = true;
    } else if (is_dense) {
      gradient.copy_(mean);
    } else {
      gradient = mean.clone();
    }
    set_gradient(parameter, std::move(gradient));
  }
  if (is_given_away) {
    buffer_.reset();
    views_.clear();
  }
}

}  // namespace c10d::impl
