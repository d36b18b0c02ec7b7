#include <tests/trace/Events.h>

#include <map>
#include <set>

namespace torch::test {
namespace {

TEST(Events, CallHasItsArgumentsResultAndKeyArithmetic) {
  const Tensor x = counting({2, 3}).t();
  const Tensor row = counting({2}, kDouble);
  glass::Trace trace;
  const Tensor sum = x.add(row, 2);
  const glass::Event op = first_of(trace, "op");
  EXPECT_EQ(op.name, "aten::add.Tensor");
  EXPECT_EQ(op["inputs"]["self"]["strides"].integers(), (Integers{1, 3}));
  EXPECT_EQ(op["inputs"]["self"]["count"].integer(), 1) << "the report's own handle is not counted";
  EXPECT_EQ(op["inputs"]["alpha"].integer(), 2);
  EXPECT_EQ(op["outputs"].items().at(0)["dtype"].text(), "Double");
  EXPECT_HOLDS(op["from_tensors"].text(), "AutocastCPU");
  EXPECT_HOLDS(op["excluded"].text(), "AutocastCPU");
  EXPECT_EQ(op["keys"].text(), "CPU, AutogradCPU");
  EXPECT_GT(op.duration_ns.value_or(0), 0);
}

TEST(Events, PlanShowsBroadcastPromotionAndMergedDimensions) {
  const Tensor x = counting({2, 3, 4}, kInt);
  const Tensor row = counting({4});
  glass::Trace trace;
  x* row;
  const glass::Event plan = first_of(trace, "plan");
  EXPECT_EQ(plan["sizes"].integers(), (Integers{2, 3, 4}));
  EXPECT_EQ(plan["loop"].integers(), (Integers{4, 6}));
  EXPECT_EQ(plan["dtype"].text(), "Float");
  EXPECT_EQ(plan["operands"].items().at(2)["steps"].integers(), (Integers{4, 0}));
}

TEST(Events, KernelSaysWhereItIsDefinedAndHowItWasSplit) {
  const ThreadCount two(2);
  const Tensor x = ones({1 << 20});
  glass::Trace trace;
  x.exp();
  const glass::Event kernel = first_of(trace, "kernel");
  EXPECT_TRUE(kernel.source.file.starts_with("aten/ATen/native/cpu/")) << kernel.source.file;
  EXPECT_FALSE(kernel.source.file.ends_with("/Kernels.cpp")) << "that only registers it";
  EXPECT_EQ(kernel["target"].text(), get_cpu_capability());
  EXPECT_EQ(first_of(trace, "parallel")["threads"].integer(), 2);
  EXPECT_EQ(first_of(trace, "parallel").parent, kernel.id);
}

TEST(Events, EachNamesTheLineWhereItHappened) {
  glass::Trace trace;
  leaf({1, 2}).exp().sum().backward();
  for (const glass::Event& event : trace.events()) EXPECT_GT(event.source.line, 0) << event.kind;
  EXPECT_EQ(first_of(trace, "tensor_new").source.file, "c10/core/TensorImpl.cpp");
  EXPECT_EQ(first_of(trace, "node_run").source.file, "autograd/Engine.cpp");
  EXPECT_EQ(first_of(trace, "op").source.file, "aten/ATen/core/dispatch/Call.h");
}

TEST(Events, NumbersAreNotReusedThoughAddressesAre) {
  for (const Strings& layers : {Strings{}, Strings{"operator"}}) {
    const Tensor x = ones({2});
    glass::Trace trace({.layers = layers});
    for (int i = 0; i < 5; ++i) x.neg();
    std::set<int64_t> inputs;
    std::set<int64_t> results;
    for (const glass::Event& op : events_of(trace, "op")) {
      inputs.insert(op["inputs"]["self"]["tensor"].integer());
      results.insert(op["outputs"].items().at(0)["tensor"].integer());
    }
    EXPECT_EQ(inputs.size(), 1);
    EXPECT_EQ(results.size(), 5);
  }
}

TEST(Events, EveryTensorIsBornAndDiesOnceEvenWithWeakPointers) {
  glass::Trace trace;
  {
    const Tensor y = leaf({1, 2}).exp();
    y.retain_grad();
    y.sum().backward();
  }
  EXPECT_GT(events_of(trace, "tensor_new").size(), 4);
  EXPECT_EQ(events_of(trace, "tensor_new").size(), events_of(trace, "tensor_free").size());
  EXPECT_EQ(events_of(trace, "storage_new").size(), events_of(trace, "storage_free").size());
}

TEST(Events, WriteThroughAViewBumpsTheVersionOfTheSharedStorage) {
  const Tensor x = zeros({2, 3});
  glass::Trace trace;
  x[1].fill_(1);
  const glass::Event view = first_of(trace, "view");
  const glass::Event write = first_of(trace, "write");
  EXPECT_EQ(view["view"]["offset"].integer(), 3);
  EXPECT_EQ(write.name, "aten::fill_");
  EXPECT_EQ(write["target"]["storage"].integer(), view["base"]["storage"].integer());
  EXPECT_EQ(write["target"]["version"].integer(), x._version());
}

TEST(Events, GrowingKeepsAStoragesNumber) {
  glass::Trace trace;
  zeros({2}).resize_({5});
  const glass::Event growth = first_of(trace, "storage_grow");
  EXPECT_EQ(growth["storage"].integer(), first_of(trace, "storage_new")["storage"].integer());
  EXPECT_EQ(growth["old_bytes"].integer(), 8);
  EXPECT_EQ(first_of(trace, "storage_free")["bytes"].integer(), 20);
}

TEST(Events, CountsComeOnlyOnRequest) {
  const Tensor x = ones({2});
  glass::Trace plain;
  glass::Trace counted({.counts = true});
  {
    const std::vector<Tensor> handles(2, x);
  }
  Integers counts;
  for (const glass::Event& event : events_of(counted, "count"))
    counts.push_back(event["count"].integer());
  EXPECT_EQ(counts, (Integers{2, 3, 2, 1}));
  EXPECT_TRUE(plain.events().empty());

  const size_t before = events_of(counted, "count").size();
  x.neg_();
  EXPECT_EQ(events_of(counted, "count").size(), before) << "reporting a call counts nothing";
}

TEST(Events, NodesShowTheirEdgesAndWhatTheySave) {
  const Tensor x = leaf({1, 2});
  glass::Trace trace;
  const Tensor y = x.exp();
  y.sum().backward();
  const std::vector<glass::Event> nodes = events_of(trace, "node");
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_EQ(nodes[1]["edges"].items().at(0)["node"].integer(), nodes[0]["node"].integer());
  EXPECT_EQ(nodes[0]["edges"].items().at(0)["leaf"]["tensor"].integer(),
            first_of(trace, "grad")["leaf"]["tensor"].integer());
  const glass::Event save = first_of(trace, "save");
  EXPECT_EQ(save.name, "result");
  EXPECT_EQ(save["saved"]["storage"].integer(), nodes[0]["result"]["storage"].integer());
  EXPECT_EQ(first_of(trace, "unsave")["node"].integer(), save["node"].integer());
}

TEST(Events, FilterKeepsOnlyItsLayersAndNestsThem) {
  const Tensor x = ones({2});
  glass::Trace trace({.layers = {"operator", "kernel"}});
  x.exp();
  const std::vector<glass::Event> events = trace.events();
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[1].parent, events[0].id);
  EXPECT_RAISES(ValueError, glass::Trace({.layers = {"kernels"}}), "kernels", "operator");
}

TEST(Events, RegionsEncloseAndFailuresAreMarked) {
  const Tensor x = ones({2, 3});
  glass::Trace trace;
  const glass::Region region("outer");
  EXPECT_ERROR(x.mm(x), "mm");
  trace.stop();
  EXPECT_TRUE(first_of(trace, "op")["failed"].truth());
  EXPECT_EQ(first_of(trace, "op").parent, first_of(trace, "region").id);
  EXPECT_TRUE(first_of(trace, "region")["unfinished"].truth());
}

TEST(Events, FullTraceStillEndsWhatItBegan) {
  const Tensor x = ones({2});
  glass::Trace trace(1);
  x.exp();
  EXPECT_EQ(trace.events().size(), 1);
  EXPECT_EQ(first_of(trace, "op")["outputs"].items().size(), 1);
  EXPECT_HOLDS(trace.json(), str("\"dropped\":", trace.dropped()));
  EXPECT_HOLDS(trace.copies(), "dropped");
}

TEST(Events, HugeEventsAreBoundedToo) {
  const std::vector<Tensor> many(20'000, ones({1}));
  glass::Trace trace({.layers = {"operator"}, .most_events = 100});
  cat(many);
  EXPECT_GT(trace.dropped(), 0);
  EXPECT_TRUE(trace.events().empty());
}

TEST(Events, ThreadsMayReportWhileAnotherReads) {
  const Tensor x = ones({2});
  glass::Trace trace;
  on_threads(3, [&](int number) {
    c10::impl::trace::name_thread(str("worker ", number));
    for (int i = 0; i < 20; ++i) number == 0 ? void(trace.text()) : void(x.neg());
  });
  std::map<std::string, int> calls;
  for (const glass::Event& op : events_of(trace, "op")) calls[op.thread_name] += op.depth == 0;
  EXPECT_EQ(calls, (std::map<std::string, int>{{"worker 1", 20}, {"worker 2", 20}}));
}

}  // namespace
}  // namespace torch::test
