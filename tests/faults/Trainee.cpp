#include <tests/faults/Trainee.h>

namespace torch::test {
namespace {

struct Square : autograd::Function<Square> {
  static Tensor forward(autograd::AutogradContext* context, const Tensor& x) {
    context->save_for_backward({x});
    return x * x;
  }
  static autograd::variable_list backward(autograd::AutogradContext* context,
                                          const autograd::variable_list& grads) {
    return {2 * context->get_saved_variables()[0] * grads[0]};
  }
};

}  // namespace

Trainee::Trainee(Device device, int64_t batch) : device_(device) {
  manual_seed(0);
  for (nn::Module* layer :
       std::initializer_list<nn::Module*>{convolution_.get(), norm_.get(), linear_.get()}) {
    layer->to(device);
    for (const Tensor& weight : layer->parameters()) {
      weights_.push_back(weight);
      first_weights_.push_back(0.3 * randn(weight.sizes()));
    }
  }
  images_ = randn({batch, 1, 8, 8});
  labels_ = randint(8, {batch}, kLong);
  rewind();
  renew_optimizer();
}

Tensor Trainee::loss(const Tensor& images) {
  Tensor x = norm_(convolution_(images.to(device_, kFloat, /*non_blocking=*/true)));
  x = linear_(max_pool2d(x.relu_(), 2).flatten(1));
  x.retain_grad();
  x.register_hook([](const Tensor& gradient) { return gradient * 0.5; });
  x.narrow(1, 0, 2).mul_(2);
  // A node with more edges than fit the list on which a graph is freed.
  const Tensor joined = cat(std::vector<Tensor>(12, Square::apply(x.tanh())), 1);
  return nn::functional::cross_entropy(x + joined.mean(1, true), labels_.to(device_));
}

void Trainee::step(const Tensor& images) {
  optimizer_->zero_grad();
  const Tensor value = loss(images);
  value.backward();
  optimizer_->step();
  TORCH_CHECK(value.item<float>() > 0);
}

void Trainee::rewind() {
  const NoGradGuard no_grad;
  for (size_t i = 0; i < weights_.size(); ++i) weights_[i].copy_(first_weights_[i]);
}

void Trainee::renew_optimizer() { optimizer_ = std::make_unique<optim::Adam>(weights_, 0.01); }

Tensor Trainee::outcome() const {
  std::vector<Tensor> all;
  all.reserve(2 * weights_.size());
  for (const Tensor& weight : weights_) all.push_back(weight.detach().flatten());
  for (const Tensor& weight : weights_) all.push_back(weight.grad().flatten());
  return cat(all).cpu();
}

size_t Trainee::owners() const {
  size_t count = 0;
  for (const Tensor& weight : weights_) count += weight.use_count();
  return count;
}

}  // namespace torch::test
