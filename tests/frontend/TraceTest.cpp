#include <tests/support/Support.h>

#include <cstdio>
#include <filesystem>

namespace torch::test {
namespace {

Strings names_in(const glass::Trace& trace, std::string_view kind) {
  Strings names;
  for (const glass::Event& event : trace.events()) {
    if (event.kind == kind) names.push_back(event.name);
  }
  return names;
}

TEST(Trace, ShowsACallItsKeysItsAllocationAndItsKernelAsATree) {
  const Tensor x = counting({2, 3});
  glass::Trace trace;
  x + x;
  EXPECT_HOLDS(trace.text(),
               "aten::add.Tensor(Float[2, 3], Float[2, 3])\n"
               "  key AutogradCPU\n"
               "    key CPU\n"
               "      new storage #2: 24 bytes on cpu\n"
               "      kernel pointwise",
               get_cpu_capability(), "\nfree storage #2: 24 bytes\n");
}

TEST(Trace, ShowsHowACompositeSplits) {
  const Tensor x = ones({2, 2});
  glass::Trace trace;
  linear(x, x, x[0]);
  EXPECT_HOLDS(trace.text(), "aten::linear(", "\n  key AutogradCPU (CompositeImplicitAutograd)\n",
               "\n    aten::t(", "\n    aten::addmm(");
}

TEST(Trace, ShowsNodesBeingRecordedAndRunInReverse) {
  const Tensor x = leaf({1, 2});
  glass::Trace trace;
  x.exp().sum().backward();
  EXPECT_EQ(names_in(trace, "node"), (Strings{"ExpBackward0", "SumBackward0"}));
  EXPECT_EQ(names_in(trace, "node_run"),
            (Strings{"SumBackward0", "ExpBackward0", "torch::autograd::AccumulateGrad"}));
  EXPECT_HOLDS(trace.text(), "backward over 3 nodes\n  run node SumBackward0\n");
}

TEST(Trace, ChangesNoResultAndKeepsNoTensorAlive) {
  const auto step = [] {
    manual_seed(1);
    const Tensor w = randn({5, 5}, requires_grad());
    w.mm(w).tanh().sum().backward();
    return w.grad();
  };
  const Tensor plain = step();
  glass::Trace trace;
  EXPECT_SAME(step(), plain);
  int64_t live_bytes = 0;
  for (const glass::Event& event : trace.events()) {
    if (event.kind == "storage_new") live_bytes += event["bytes"].integer();
    if (event.kind == "storage_free") live_bytes -= event["bytes"].integer();
  }
  EXPECT_EQ(live_bytes, 0);
}

TEST(Trace, EachRecordsOnlyWhileItIsOn) {
  const Tensor x = ones({1});
  glass::Trace first;
  x.neg();
  glass::Trace second;
  x.exp();
  first.stop();
  x.sin();
  second.stop();
  EXPECT_EQ(names_in(first, "op"), (Strings{"aten::neg", "aten::exp"}));
  EXPECT_EQ(names_in(second, "op"), (Strings{"aten::exp", "aten::sin"}));
  EXPECT_FALSE(c10::impl::trace::enabled());
}

TEST(Trace, CountsWhatDoesNotFit) {
  glass::Trace trace(2);
  ones({1}).neg();
  EXPECT_EQ(trace.events().size(), 2);
  EXPECT_HOLDS(trace.text(), str(trace.dropped(), " more events were dropped"));
}

TEST(Trace, FailedCallLeavesTheNestingRight) {
  const Tensor x = ones({2, 3});
  glass::Trace trace;
  EXPECT_ERROR(x.matmul(x), "matmul");
  x.neg();
  EXPECT_HOLDS(trace.text(), "\naten::neg(");
}

TEST(Trace, TellsThreadsApart) {
  const Tensor x = ones({1});
  glass::Trace trace;
  x.neg();
  on_threads(3, [&](int) { x.exp(); });
  EXPECT_EQ(names_in(trace, "op").size(), 4);
  EXPECT_HOLDS(trace.text(), "[thread ", "] aten::exp(");
}

// What programs/SmallProgram.cpp, which is built next to this test, prints on stdout or on stderr.
std::string output_of_program(const std::string& environment, bool of_stderr = false) {
  const auto program =
      std::filesystem::path(testing::internal::GetArgvs()[0]).parent_path() / "small_program";
  const std::string command = str(environment, " ", std::filesystem::absolute(program),
                                  of_stderr ? " 2>&1 >/dev/null" : " 2>/dev/null");
  FILE* pipe = popen(command.c_str(), "r");
  TORCH_CHECK(pipe != nullptr, "cannot run ", command);
  std::string text;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) text += static_cast<char>(c);
  EXPECT_EQ(pclose(pipe), 0) << command;
  return text;
}

TEST(Environment, TraceVariablePrintsATreeOnStderrAlone) {
  EXPECT_HOLDS(output_of_program("TENSORGLASS_TRACE=-", /*of_stderr=*/true),
               "\naten::mul.Tensor(Float[3], Float[3])\n  key AutogradCPU\n",
               "record node MulBackward0", "\n  run node MulBackward0\n");
  EXPECT_EQ(output_of_program("TENSORGLASS_TRACE=-"), output_of_program("TENSORGLASS_TRACE="));
  EXPECT_EQ(output_of_program("TENSORGLASS_TRACE=", /*of_stderr=*/true), "");
}

TEST(Environment, UnknownTraceSettingWarns) {
  EXPECT_HOLDS(output_of_program("TENSORGLASS_TRACE=yes", /*of_stderr=*/true), "is ignored",
               "to yes", ".json");
}

TEST(Environment, SetsTheThreadsAndTheSimdTarget) {
  EXPECT_HOLDS(output_of_program("OMP_NUM_THREADS=3"), "gradient 2, threads 3,");
  EXPECT_HOLDS(output_of_program("ATEN_CPU_CAPABILITY=default"), "target DEFAULT");
}

}  // namespace
}  // namespace torch::test
