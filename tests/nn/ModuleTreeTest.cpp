// What Module and the containers do with a tree: hooks, state, clones and walks.
#include <tests/support/Support.h>

namespace torch::test {
namespace {

using Tensors = std::vector<Tensor>;

nn::Sequential small_network(int64_t width = 3) {
  return nn::Sequential(nn::Linear(2, width), nn::BatchNorm1d(width), nn::Functional(torch::relu),
                        nn::Linear(width, 1));
}

Tensor all_weights(const nn::Module& module) {
  return nn::utils::parameters_to_vector(module.parameters()).detach();
}

TEST(Hooks, RunForCallsAndInContainersButNotForForward) {
  nn::ReLU relu;
  int calls = 0;
  auto handle =
      relu->register_forward_hook([&](nn::Module&, const Tensors&, Tensors&) { ++calls; });
  relu->forward(ones(1));
  EXPECT_EQ(calls, 0);
  relu(ones(1));
  nn::Sequential(relu)->forward(ones(1));
  EXPECT_EQ(calls, 2);
  handle.remove();
  relu(ones(1));
  EXPECT_EQ(calls, 2);
  relu = nullptr;
  handle.remove();
}

TEST(Hooks, ReplaceInputsAndOutputsButNotTheCallersVariable) {
  nn::ReLU relu;
  relu->register_forward_pre_hook([](nn::Module&, Tensors& in) { in[0] = -in[0]; });
  relu->register_forward_hook(
      [](nn::Module&, const Tensors& in, Tensors& out) { out[0] = out[0] * 10 + in[0]; });
  Tensor x = tensor({1.0, -2.0});
  EXPECT_VALUES(relu(x), -1, 22);
  EXPECT_VALUES(x, 1, -2);
  relu->register_forward_hook([](nn::Module&, const Tensors&, Tensors& out) { out.clear(); });
  EXPECT_ERROR(relu(x), "ReLU", "0 tensors");
}

TEST(Hooks, SeeInsideTuplesAndMayRemoveThemselves) {
  nn::LSTM lstm(2, 3);
  size_t seen = 0;
  nn::RemovableHandle handle;
  handle = lstm->register_forward_hook([&](nn::Module&, const Tensors&, Tensors& out) {
    seen += out.size();
    handle.remove();
  });
  lstm(ones({4, 1, 2}));
  lstm(ones({4, 1, 2}));
  EXPECT_EQ(seen, 3U);
}

TEST(StateDict, HasPythonsOrderAndSharesMemory) {
  const auto net = small_network();
  const auto state = net->state_dict();
  EXPECT_EQ(state.keys(),
            (Strings{"0.weight", "0.bias", "1.weight", "1.bias", "1.running_mean", "1.running_var",
                     "1.num_batches_tracked", "3.weight", "3.bias"}));
  EXPECT_FALSE(state["0.bias"].requires_grad());
  state["0.bias"].fill_(7);
  EXPECT_VALUES(net->at<nn::LinearImpl>(0).bias, 7, 7, 7);

  const auto other = small_network();
  other->load_state_dict(state);
  EXPECT_SAME(all_weights(*other), all_weights(*net));
}

TEST(StateDict, ThatDoesNotFitListsEveryKeyAndChangesNothing) {
  const auto net = small_network();
  const Tensor before = all_weights(*net);
  auto state = small_network()->state_dict();
  state.erase("1.bias");
  state.insert("spare", ones(1));
  EXPECT_ERROR(net->load_state_dict(state), "missing: 1.bias", "extra: spare");
  state["3.bias"] = ones(2);
  EXPECT_ERROR(net->load_state_dict(state, false), "3.bias has sizes [2], not [1]");
  EXPECT_SAME(all_weights(*net), before);

  state["3.bias"] = full(1, 5, kDouble);
  const auto keys = net->load_state_dict(state, false);
  EXPECT_EQ(keys.missing_keys, Strings{"1.bias"});
  EXPECT_EQ(keys.unexpected_keys, Strings{"spare"});
  EXPECT_SAME(net->at<nn::LinearImpl>(3).bias.detach(), full(1, 5.0));
}

TEST(Archive, RestoresAModuleOrLeavesItUnchanged) {
  const auto saved = small_network(), same = small_network(), wider = small_network(4);
  wider->replace_module("0", nn::Linear(2, 3));  // So loading gets some way before it fails.
  std::stringstream file;
  save(saved, file);
  const std::string bytes = file.str();
  const Tensor handle = same->parameters()[0];
  load(same, bytes.data(), bytes.size());
  EXPECT_SAME(all_weights(*same), all_weights(*saved));
  EXPECT_TRUE(handle.requires_grad() && handle.equal(saved->parameters()[0]));

  wider->register_buffer("more", ones(1));
  const Tensor before = all_weights(*wider);
  EXPECT_ERROR(load(wider, bytes.data(), bytes.size()), "missing: more",
               "1.weight has sizes [3], not [4]", "3.weight");
  EXPECT_SAME(all_weights(*wider), before);
}

TEST(Archive, UndoesEarlierChildrenWhenALaterOneFails) {
  std::stringstream file;
  save(nn::Sequential(nn::Linear(2, 3), nn::Linear(3, 1)), file);
  nn::Sequential net(nn::Linear(2, 3), nn::Linear(3, 2));
  const Tensor before = all_weights(*net);
  EXPECT_ERROR(load(net, file), "1.weight has sizes [1, 3], not [2, 3]");
  EXPECT_SAME(all_weights(*net), before);
}

TEST(Archive, DoesNotTieWeightsThatSharedMemoryInTheFile) {
  nn::Linear tied(2, 2);
  std::stringstream file;
  save(nn::Sequential(tied, tied), file);
  nn::Sequential net(nn::Linear(2, 2), nn::Linear(2, 2));
  load(net, file);
  net->state_dict()["0.weight"].zero_();
  EXPECT_SAME(net->state_dict()["1.weight"], tied->weight.detach());
}

struct Scale : nn::Module {
  Tensor forward(const Tensor& x, double more = 1) const { return x * factor * more; }
  Tensor factor = register_parameter("factor", rand(1));

 protected:
  FORWARD_HAS_DEFAULT_ARGS({1, nn::AnyValue(1.0)})
};

struct Whole : nn::Cloneable<Whole> {
  Whole() { Whole::reset(); }
  void reset() override {
    layers = register_module("layers", small_network());
    scale = register_module("scale", std::make_shared<Scale>());
    table = register_module("table", nn::Embedding::from_pretrained(rand({2, 2})));
  }
  Tensor forward(const Tensor& indices) { return scale->forward(layers->forward(table(indices))); }

  nn::Sequential layers = nullptr;
  std::shared_ptr<Scale> scale;
  nn::Embedding table = nullptr;
};

TEST(Clone, ComputesAlikeAndSharesNothing) {
  Whole original;
  original.eval();
  const auto copy = std::dynamic_pointer_cast<Whole>(original.clone());
  const Tensor indices = tensor({0, 1}), expected = original.forward(indices).detach();
  EXPECT_FALSE(copy->layers[1]->is_training());
  for (const auto& item : original.state_dict()) item->zero_();
  EXPECT_SAME(copy->forward(indices).detach(), expected);
  for (const auto& item : copy->state_dict()) item->zero_();
  EXPECT_VALUES(copy->forward(indices), 0, 0);
  EXPECT_ERROR(Scale().clone(), "Scale", "Cloneable");
}

TEST(AnyModule, ChecksArgumentsAndFillsInDefaults) {
  nn::AnyModule any(Scale{});
  any.get<Scale>().factor.detach().fill_(3);
  EXPECT_VALUES(any.forward(ones(1)), 3);
  EXPECT_VALUES(any.forward(ones(1), 2.0), 6);
  EXPECT_ERROR(any.forward(ones(1), 2), "argument 1", "double", "int");
  EXPECT_ERROR(any.forward(), "takes 2", "given 0");
  EXPECT_ERROR(any.forward<int>(ones(1)), "Tensor", "int");
  EXPECT_ERROR(any.get<nn::Linear>(), "Scale", "LinearImpl");
  EXPECT_ERROR(nn::AnyModule().forward(ones(1)), "empty");
  EXPECT_ERROR(nn::Sequential()->forward(ones(1)), "empty");
}

TEST(Module, WalksParentsFirst) {
  nn::ModuleList list(small_network(), nn::Tanh());
  list->extend(*list);
  Strings linear;
  list->apply([&](const std::string& name, nn::Module& module) {
    if (module.as<nn::Linear>() != nullptr) linear.push_back(name);
  });
  EXPECT_EQ(linear, (Strings{"0.0", "0.3", "2.0", "2.3"}));
  EXPECT_EQ(list->modules().size(), 13U);
  EXPECT_ERROR(list[4], "4");
  EXPECT_ERROR(Scale().modules(), "shared_ptr");
}

TEST(Layers, RefuseWhatCannotWork) {
  EXPECT_ERROR(nn::Conv2d(nn::Conv2dOptions(3, 4, 1).groups(2)), "3 channels", "2 groups");
  EXPECT_ERROR(nn::Conv2dOptions(1, 1, {1, 2, 3}), "expected 2", "3");
  EXPECT_ERROR(nn::Dropout(1.5), "1.5");
  EXPECT_ERROR(nn::BatchNorm2d(2)(ones({4, 2})), "[4, 2]");
  EXPECT_ERROR(nn::BatchNorm1d(2)(ones({1, 2})), "eval()");
  EXPECT_ERROR(nn::MultiheadAttention(5, 2), "5 features", "2 heads");
  EXPECT_ERROR(nn::GRU(2, 3)(ones({4, 1, 5})), "takes 2 features", "5");
  EXPECT_ERROR(nn::GRU(2, 3)(ones({4, 2, 2}), ones({1, 1, 3})), "[1, 2, 3]");
  EXPECT_ERROR(nn::GRU(2, 3)(ones({0, 1, 2})), "no steps");
  EXPECT_ERROR(nn::utils::rnn::pack_padded_sequence(ones({3, 2}), tensor({1, 3})),
               "enforce_sorted");
  EXPECT_ERROR(nn::utils::rnn::pack_padded_sequence(ones({3, 2}), tensor({4, 3})), "3 steps");
  EXPECT_ERROR(_pad_packed_sequence(ones(3), tensor({2, 2}), false, 0, 0), "add up");
}

TEST(Layers, ThatLibtorchLacksFollowTheirFormulas) {
  EXPECT_ABOUT(nn::RMSNorm(nn::RMSNormOptions({2}).eps(0))(tensor({1.0, 7.0})), 0.2, 1.4);
  EXPECT_ABOUT(nn::Hardswish()(tensor({-4.0, 1.5})), 0, 1.125);
  EXPECT_ABOUT(nn::Hardsigmoid()(tensor({-4.0, 1.5})), 0, 0.75);
}

TEST(Layers, TakeOneSequenceAsABatchOfOne) {
  const Tensor x = rand({4, 2});
  nn::LSTM lstm(nn::LSTMOptions(2, 3).batch_first(true));
  EXPECT_SAME(std::get<0>(lstm(x)), std::get<0>(lstm(x.unsqueeze(0)))[0]);
  nn::GRUCell cell(2, 3);
  EXPECT_SAME(cell(x[0]), cell(x)[0], 1e-6);
}

TEST(MultiheadAttention, TakesATrueMaskAsForbidden) {
  nn::MultiheadAttention attention(4, 2);
  const Tensor x = rand({3, 1, 4}), later = ones({3, 3}, kBool).triu(1);
  const auto [output, weights] = attention(x, x, x, Tensor(), true, later);
  EXPECT_VALUES(weights[0][0], 1, 0, 0);
  EXPECT_SAME(std::get<0>(attention(x, x, x, Tensor(), false, later)), output, 1e-5);
}

}  // namespace
}  // namespace torch::test
