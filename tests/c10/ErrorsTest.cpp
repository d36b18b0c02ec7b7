#include <tests/support/Support.h>

namespace torch::test {
namespace {

// NOLINTBEGIN(bugprone-lambda-function-name): only the messages matter here
TEST(Check, EachMacroThrowsItsOwnClassWithTheValues) {
  EXPECT_ERROR([] { TORCH_CHECK(false, "got ", 3, " and ", 0.5); }(), "got 3 and 0.5");
  EXPECT_RAISES(IndexError, [] { TORCH_CHECK_INDEX(false, "a"); }(), "a");
  EXPECT_RAISES(ValueError, [] { TORCH_CHECK_VALUE(false, "b"); }(), "b");
  EXPECT_RAISES(TypeError, [] { TORCH_CHECK_TYPE(false, "c"); }(), "c");
  EXPECT_RAISES(NotImplementedError, [] { TORCH_CHECK_NOT_IMPLEMENTED(false, "d"); }(), "d");
}

TEST(Check, QuotesTheConditionWhenThereIsNoMessage) {
  EXPECT_ERROR([] { TORCH_CHECK(1 > 2); }(), "1 > 2");
  EXPECT_ERROR([] { TORCH_INTERNAL_ASSERT(1 > 2); }(), "internal error", "ErrorsTest.cpp");
}
// NOLINTEND(bugprone-lambda-function-name)

TEST(Check, LeavesTheMessageUnevaluatedWhenItHolds) {
  int evaluated = 0;
  TORCH_CHECK(true, ++evaluated);
  EXPECT_EQ(evaluated, 0);
}

TEST(Error, NamesTheOutermostAndInnermostOperators) {
  Error error(C10_HERE, "wrong");
  for (const char* name : {"aten::mm", "aten::matmul", "aten::linear"}) error.note_operator(name);
  error.add_context("while testing");
  EXPECT_STREQ(error.what(), "linear (in mm): wrong\n  while testing");
  EXPECT_EQ(error.msg(), "wrong");
}

TEST(Warn, GoesToTheInnermostHandler) {
  Warnings outer;
  {
    Warnings inner;
    TORCH_WARN("number ", 1);
    EXPECT_EQ(inner.texts, Strings{"number 1"});
  }
  TORCH_WARN("number ", 2);
  EXPECT_EQ(outer.texts, Strings{"number 2"});
}

TEST(Warn, OnceSpeaksOnlyTheFirstTime) {
  Warnings warnings;
  for (int i = 0; i < 3; ++i) {
    TORCH_WARN_ONCE("round ", i);
  }
  EXPECT_EQ(warnings.texts, Strings{"round 0"});
}

TEST(Warn, PrintsOnStderrWithoutAHandler) {
  testing::internal::CaptureStderr();
  TORCH_WARN("look out");
  EXPECT_HOLDS(testing::internal::GetCapturedStderr(), "look out");
}

}  // namespace
}  // namespace torch::test
