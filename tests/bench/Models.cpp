// Whole training steps, and inference with the models of the examples. The weights are random.
#include "../../docs/examples/gpt2.h"
#include "../../docs/examples/resnet.h"
#include "Bench.h"

namespace bench {
namespace {

namespace nn = torch::nn;

// Forward, backward and the update, for a model that sorts a batch of inputs into ten classes.
template <class Optimizer, class Model>
Work training_step(const Model& model, at::IntArrayRef sizes) {
  const auto optimizer = std::make_shared<Optimizer>(model->parameters(), 1e-5);
  const Tensor inputs = torch::randn(sizes);
  const Tensor targets = torch::randint(10, {sizes[0]}, torch::kLong);
  return [=, model = model]() mutable {
    optimizer->zero_grad();
    Tensor loss = nn::functional::cross_entropy(model->forward(inputs), targets);
    loss.backward();
    optimizer->step();
    return loss;
  };
}

struct EncoderImpl : nn::Module {
  Tensor forward(const Tensor& x) { return head(layer(x.transpose(0, 1)).mean(0)); }

  nn::TransformerEncoderLayer layer = register_module(
      "layer", nn::TransformerEncoderLayer(
                   nn::TransformerEncoderLayerOptions(96, 3).dim_feedforward(384).dropout(0)));
  nn::Linear head = register_module("head", nn::Linear(96, 10));
};
TORCH_MODULE(Encoder);

void add_training() {
  add("training/MLP", [] {
    const nn::Sequential model(nn::Linear(784, 100), nn::ReLU(), nn::Linear(100, 10));
    return training_step<torch::optim::SGD>(model, {32, 784});
  });
  add("training/CNN", [] {
    const nn::Sequential model(nn::Conv2d(1, 32, 3), nn::BatchNorm2d(32), nn::ReLU(),
                               nn::MaxPool2d(2), nn::Conv2d(32, 32, 3), nn::ReLU(),
                               nn::MaxPool2d(2), nn::Flatten(), nn::Linear(800, 10));
    return training_step<torch::optim::Adam>(model, {100, 1, 28, 28});
  });
  add("training/Transformer layer",
      [] { return training_step<torch::optim::AdamW>(Encoder(), {16, 50, 96}); });
  add("training/ResNet-18",
      [] { return training_step<torch::optim::Adam>(resnet::ResNet18(64, 10), {8, 3, 64, 64}); });
}

void add_inference() {
  add("inference/ResNet-18", []() -> Work {
    resnet::ResNet18 model;
    model->eval();
    return [model, image = torch::randn({1, 3, 224, 224})]() mutable {
      const torch::NoGradGuard no_grad;
      return model(image);
    };
  });
  // A cache that holds `past` tokens is given `fresh` more.
  const auto read_tokens = [](int64_t past, int64_t fresh) -> Work {
    gpt2::GPT2 model;
    gpt2::Cache cache = model->new_cache(1, past + fresh);
    cache.memory.zero_();
    return [=, tokens = torch::randint(50000, {1, fresh}, torch::kLong)]() mutable {
      const torch::NoGradGuard no_grad;
      cache.length = past;
      return model->logits(model(tokens, cache).select(1, -1));
    };
  };
  add("inference/GPT-2, 100 tokens", [=] { return read_tokens(0, 100); });
  add("inference/GPT-2, the next token", [=] { return read_tokens(100, 1); });
}

}  // namespace

void add_models() {
  add_training();
  add_inference();
}

}  // namespace bench
