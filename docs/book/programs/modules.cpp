// The programs of the chapter on modules.
#include "book.h"

namespace nn = torch::nn;
using torch::Tensor;

// [net]
struct NetImpl : nn::Module {
  NetImpl() {
    register_module("hidden", hidden);
    register_module("norm", norm);
  }
  Tensor forward(const Tensor& x) { return last(norm(hidden(x)).relu()); }

  nn::Linear hidden{2, 3};
  nn::BatchNorm1d norm{3};
  nn::Linear last{3, 1};  // Never registered.
};
TORCH_MODULE(Net);
// [net]

void forgotten() {
  // [forgotten]
  Net net;
  torch::optim::SGD optimizer(net->parameters(), 0.1);
  const Tensor before = net->last->weight.clone();
  net(torch::randn({8, 2})).sum().backward();
  optimizer.step();

  for (const auto& item : net->named_parameters()) print("parameter", item.key());
  for (const auto& item : net->named_buffers()) print("buffer   ", item.key());
  print("last has a gradient:", net->last->weight.grad().defined());
  print("last has learned:   ", !net->last->weight.equal(before));
  // [forgotten]
}

void modes() {
  // [modes]
  nn::BatchNorm1d norm(1);
  const Tensor x = torch::tensor({{10.0}, {30.0}});
  print("training:", norm(x).detach().flatten(), "running mean", norm->running_mean);
  norm->eval();
  print("eval:    ", norm(x).detach().flatten(), "running mean", norm->running_mean);
  print("eval still records a graph:", norm(x).requires_grad());
  // [modes]
}

void depth() {
  torch::manual_seed(0);
  // [depth]
  for (const bool kaiming : {false, true}) {
    Tensor x = torch::randn({64, 256});
    for (int i = 0; i < 20; ++i) {
      nn::Linear layer(nn::LinearOptions(256, 256).bias(false));
      if (kaiming) nn::init::kaiming_normal_(layer->weight);
      x = layer(x).relu();
    }
    print(kaiming ? "kaiming: about 10 ^" : "default: about 10 ^",
          std::lround(x.std().log10().item<double>()));
  }
  // [depth]
}

void hooks() {
  // [hooks]
  nn::Sequential net(nn::Conv2d(1, 4, 5), nn::MaxPool2d(2), nn::Flatten(), nn::Linear(576, 10));
  for (const auto& child : net->children()) {
    child->register_forward_hook([](nn::Module& module, const auto& inputs, auto& outputs) {
      print(module.name(), inputs[0].sizes(), "->", outputs[0].sizes());
    });
  }
  net(torch::zeros({1, 1, 28, 28}));
  // [hooks]
}

void misfit() {
  // [misfit]
  nn::Sequential saved(nn::Linear(2, 3), nn::Linear(3, 1));
  nn::Sequential edited(nn::Linear(2, 4), nn::ReLU(), nn::Linear(4, 1));
  print_error([&] { edited->load_state_dict(saved->state_dict()); });
  // [misfit]
}

void assigned() {
  // [assigned]
  nn::Linear layer(2, 1);
  layer->weight = torch::ones({1, 2});
  // [assigned]
  print("parameters() has the new weight:", layer->parameters()[0].is_same(layer->weight));
}

void twice() {
  // [twice]
  nn::Linear layer(2, 2);
  nn::Sequential net(layer, nn::ReLU(), layer);
  // [twice]
  print(net->parameters().size(), "parameters");
}

int main() {
  return run_parts({{"forgotten", forgotten},
                    {"modes", modes},
                    {"depth", depth},
                    {"hooks", hooks},
                    {"misfit", misfit},
                    {"assigned", assigned},
                    {"twice", twice}});
}
