#include <sys/wait.h>
#include <tests/trace/Events.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace torch::test {
namespace {

namespace fs = std::filesystem;

class TraceFiles : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "trace-test-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { fs::remove_all(folder_); }

  std::string path(const char* name) const { return folder_ / name; }
  std::string read(const char* name) const {
    std::ostringstream text;
    text << std::ifstream(path(name)).rdbuf();
    return text.str();
  }

  // Runs programs/Traced.cpp in the folder, with its stderr in the file "errors".
  bool succeeds(const std::string& environment, const std::string& arguments) const {
    const fs::path program = fs::read_symlink("/proc/self/exe").parent_path() / "traced_program";
    const std::string command = str("cd ", folder_, " && ulimit -c 0 && exec 2>errors && ",
                                    environment, " ", program, " ", arguments);
    return std::system(command.c_str()) == 0;
  }

  fs::path folder_;
};

TEST_F(TraceFiles, EndingPicksTheForm) {
  for (const char* name : {"t.txt", "t.json", "t.html"}) {
    const glass::Trace trace(path(name));
    ones({2, 3}).t().exp();
  }
  EXPECT_HOLDS(read("t.txt"), "aten::exp(#", "Float[3, 2] strides [1, 3]) -> #", "keys: {");
  EXPECT_TRUE(read("t.json").starts_with("{\"traceEvents\":["));
  EXPECT_HOLDS(read("t.html"), "<html", "<script");
}

TEST_F(TraceFiles, BadPathIsRefusedAtTheStartAndNothingRecords) {
  fs::create_directory(path("folder.json"));
  EXPECT_ERROR(glass::Trace(path("missing/t.json")), "missing/t.json", "No such file");
  EXPECT_ERROR(glass::Trace(path("folder.json")), "Is a directory");
  EXPECT_RAISES(ValueError, glass::Trace(path("t.xml")), ".txt, .json or .html");
  EXPECT_FALSE(c10::impl::trace::enabled());
}

TEST_F(TraceFiles, OlderFileStaysUntilTheTraceStops) {
  std::ofstream(path("t.txt")) << "older";
  glass::Trace trace(path("t.txt"));
  ones({1});
  EXPECT_EQ(read("t.txt"), "older");
  trace.stop();
  EXPECT_HOLDS(read("t.txt"), "aten::ones");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(TraceFiles, LostFolderIsAnErrorInStopAndAWarningInTheDestructor) {
  const Warnings warnings;
  {
    glass::Trace stopped(path("a.json"));
    const glass::Trace destroyed(path("b.json"));
    fs::remove(folder_);
    EXPECT_ERROR(stopped.stop(), "a.json");
  }
  ASSERT_EQ(warnings.texts.size(), 1);
  EXPECT_HOLDS(warnings.texts[0], "b.json");
}

TEST_F(TraceFiles, LabelsStayText) {
  glass::Trace trace;
  glass::label(ones({1}), "</script>\"\n\xff");
  EXPECT_HOLDS(trace.json(), R"("\u003c/script\u003e\u0022\u000a)"
                             "\xef\xbf\xbd\"");
  EXPECT_HOLDS(trace.text(glass::Detail::Full), "\\x0a");
}

TEST_F(TraceFiles, VariableTracesAnUnchangedProgramWithItsCallSites) {
  EXPECT_TRUE(succeeds("TENSORGLASS_TRACE=t.json", "chdir"));
  EXPECT_HOLDS(read("t.json"), "aten::exp", "\"program\":\"traced_program\"");
#ifdef TENSORGLASS_HAS_BACKTRACE
  EXPECT_HOLDS(read("t.json"), R"(Traced.cpp","line":15,"function":"main")");
#endif
}

TEST_F(TraceFiles, VariablesFilterAndBound) {
  EXPECT_TRUE(succeeds(
      "TENSORGLASS_TRACE=t.txt TENSORGLASS_TRACE_LAYERS=memory TENSORGLASS_TRACE_EVENTS=1", ""));
  EXPECT_EQ(read("t.txt"), "new storage #1: 24 bytes on cpu\n(3 more events were dropped)\n");
}

TEST_F(TraceFiles, BadVariableIsReportedAndTheProgramRuns) {
  EXPECT_TRUE(succeeds("TENSORGLASS_TRACE=missing/t.json", ""));
  EXPECT_HOLDS(read("errors"), "cannot write a trace to missing/t.json");
  EXPECT_TRUE(succeeds("TENSORGLASS_TRACE=t.json TENSORGLASS_TRACE_EVENTS=-4", ""));
  EXPECT_HOLDS(read("errors"), "should be a count, not -4");
}

TEST_F(TraceFiles, UncaughtExceptionLeavesEveryTrace) {
  EXPECT_FALSE(succeeds("TENSORGLASS_TRACE=all.json", "throw own.txt"));
  EXPECT_HOLDS(read("all.json"), "aten::matmul", "\"failure\":\"c10::Error: ");
  EXPECT_HOLDS(read("own.txt"), "aten::matmul", "the program ended with");
  EXPECT_HOLDS(read("errors"), "terminate called");
}

TEST_F(TraceFiles, AbortLeavesTheTraceOfAWholeProgram) {
  EXPECT_FALSE(succeeds("TENSORGLASS_TRACE=all.txt", "abort"));
  EXPECT_HOLDS(read("all.txt"), "aten::exp", "the signal SIGABRT");
  EXPECT_HOLDS(read("errors"), "the trace in all.txt kept every event");
}

TEST_F(TraceFiles, CallOfExitLeavesTheTrace) {
  EXPECT_FALSE(succeeds("", "exit own.txt"));
  EXPECT_HOLDS(read("own.txt"), "aten::exp");
}

TEST_F(TraceFiles, ForkedChildLeavesTheFileToItsParent) {
  EXPECT_TRUE(succeeds("TENSORGLASS_TRACE=all.txt", "fork own.txt"));
  EXPECT_FALSE(fs::exists(path("all.txt")) || fs::exists(path("own.txt")));
}

}  // namespace
}  // namespace torch::test
