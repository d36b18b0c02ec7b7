#include <tests/trace/Events.h>

// A user's modules, which are outside the library's namespaces.
namespace training_test {

namespace nn = torch::nn;
using torch::Tensor;

struct MlpImpl : nn::Module {
  [[gnu::noinline]] Tensor forward(const Tensor& x) { return down(up->forward(x).tanh()); }

  nn::Linear up = register_module("up", nn::Linear(4, 8));
  nn::Linear down = register_module("down", nn::Linear(8, 4));
};
TORCH_MODULE(Mlp);

struct BlockImpl : nn::Module {
  [[gnu::noinline]] Tensor forward(const Tensor& x) {
    const Tensor before = x.cos();
    return mlp->forward(before).sin();
  }

  Mlp mlp = register_module("mlp", Mlp());
};
TORCH_MODULE(Block);

struct ModelImpl : nn::Module {
  ModelImpl() {
    for (int i = 0; i < 3; ++i) h->push_back(Block());
  }
  [[gnu::noinline]] Tensor forward(const Tensor& input) {
    Tensor x = input + shift;
    for (const auto& block : *h) x = block->as<Block>()->forward(x);
    return x.neg();
  }

  Tensor shift = register_parameter("shift", torch::zeros({4}));
  nn::ModuleList h = register_module("h", nn::ModuleList());
};
TORCH_MODULE(Model);

struct Nudge : torch::optim::Optimizer {
  explicit Nudge(std::vector<Tensor> parameters)
      : Optimizer(std::move(parameters), std::make_unique<torch::optim::SGDOptions>(1)) {}
  Tensor step(LossClosure /*closure*/) override { return {}; }
};

}  // namespace training_test

namespace torch::test {
namespace {

using training_test::Model;
using Paths = std::vector<std::string>;

Paths modules_of(const glass::Trace& trace, std::string_view name) {
  Paths paths;
  for (const glass::Event& event : trace.events()) {
    if (event.name == name && event.kind != "node" && event.kind != "unsave")
      paths.push_back(event["module"].text());
  }
  return paths;
}

void train(Model& model, optim::Optimizer& optimizer, int steps) {
  for (int step = 1; step <= steps; ++step) {
    optimizer.zero_grad();
    const glass::Region region(std::to_string(step));
    model->forward(ones({2, 4})).sum().backward();
    optimizer.step();
  }
}

Integers steps_in(const glass::Trace& trace) {
  Integers steps;
  for (const glass::Event& region : events_of(trace, "region")) {
    EXPECT_EQ(std::to_string(region["step"].integer()), region.name);
    steps.push_back(region["step"].integer());
  }
  return steps;
}

TEST(TraceTraining, LibraryModulesReportTheirPathsAndWhatLiesBetweenIsInferred) {
  Model model;
  const glass::Trace trace;
  model->forward(ones({2, 4})).sum().backward();
  const Paths mlps{"Model.h.0.mlp", "Model.h.1.mlp", "Model.h.2.mlp"};
  EXPECT_EQ(first_of(trace, "module").name, "Model.h.0.mlp.up");
  EXPECT_EQ(first_of(trace, "module")["type"].text(), "Linear");
  EXPECT_EQ(modules_of(trace, "aten::addmm").back(), "Model.h.2.mlp.down");
  EXPECT_EQ(modules_of(trace, "aten::tanh"), mlps);
  EXPECT_EQ(modules_of(trace, "TanhBackward0"), Paths(mlps.rbegin(), mlps.rend()));
  EXPECT_EQ(modules_of(trace, "aten::add.Tensor"), Paths{"Model"});
  EXPECT_EQ(modules_of(trace, "aten::sum"), Paths{""});
  EXPECT_HOLDS(trace.modules(3), "\n      mlp ", "parameters");
#ifdef TENSORGLASS_HAS_BACKTRACE
  const Paths blocks{"Model.h.0", "Model.h.1", "Model.h.2"};
  EXPECT_EQ(modules_of(trace, "aten::cos").size(), 6);  // The derivative of sin calls it too.
  EXPECT_EQ(modules_of(trace, "CosBackward0"), Paths(blocks.rbegin(), blocks.rend()));
  EXPECT_EQ(modules_of(trace, "SinBackward0"), Paths(blocks.rbegin(), blocks.rend()));
  EXPECT_EQ(modules_of(trace, "NegBackward0"), Paths{"Model"});
#endif
}

TEST(TraceTraining, ContainerReportsAnyModuleOnceAndACloneHasItsOwnTree) {
  nn::Sequential first(nn::Linear(2, 2), nn::ReLU());
  const auto second = std::dynamic_pointer_cast<nn::SequentialImpl>(first->clone());
  const glass::Trace trace;
  second->forward(first->forward(ones({2})));
  Paths paths;
  for (const glass::Event& call : events_of(trace, "module")) paths.push_back(call.name);
  EXPECT_EQ(paths, (Paths{"Sequential.0", "Sequential.1", "Sequential#2.0", "Sequential#2.1"}));
}

TEST(TraceTraining, ChildThatOutlivesOrLeavesItsParentIsATreeOfItsOwn) {
  training_test::Mlp kept;
  nn::Linear orphan = training_test::Mlp()->up;
  kept->unregister_module("up");
  const glass::Trace trace;
  orphan(ones({4}));
  kept->up(ones({4}));
  EXPECT_EQ(modules_of(trace, "aten::linear"), (Paths{"Linear", "Linear#2"}));
}

TEST(TraceTraining, StepsAreFoundFromTheOptimizerWithTheRolesOfItsTensors) {
  Model model;
  optim::Adam optimizer(model->parameters());
  const glass::Trace range({.steps = "3-4"}), last({.steps = "last"});
  train(model, optimizer, 6);
  EXPECT_EQ(steps_in(range), (Integers{3, 4}));
  EXPECT_EQ(steps_in(last), Integers{6});
  EXPECT_EQ(range.kept(), "kept steps 3 to 4 of 6; recorded no other step");
  EXPECT_EQ(first_of(range, "optimizer").name, "Adam");

  Paths keys;
  for (const glass::Event& role : events_of(range, "role")) {
    if (role.name == "Model.shift" && role["role"].text() == "optimizer_state")
      keys.push_back(role["key"].text());
  }
  EXPECT_EQ(keys, (Paths{"exp_avg", "exp_avg_sq"}));
  EXPECT_RAISES(ValueError, glass::Trace({.steps = "soon"}), "chooses no steps");
}

TEST(TraceTraining, UsersOptimizerEndsItsStepAtTheNextZeroGrad) {
  Model model;
  training_test::Nudge optimizer(model->parameters());
  const glass::Trace trace({.steps = "2-3"});
  train(model, optimizer, 5);
  EXPECT_EQ(steps_in(trace), (Integers{2, 3}));
}

TEST(TraceTraining, ValuesAndNotesAreRecordedOnRequest) {
  const Tensor x = torch::tensor({1.0, 2.0});
  const glass::Trace trace({.values = true});
  glass::note("Twice x.", x + x, "Elements");
  const glass::Event note = first_of(trace, "note");
  EXPECT_EQ(note["target"]["values"].items().at(1).real(), 4);
  EXPECT_EQ(note["panel"].text(), "Elements");
  EXPECT_EQ(first_of(trace, "op")["inputs"]["self"]["stats"]["mean"].real(), 1.5);
}

}  // namespace
}  // namespace torch::test
