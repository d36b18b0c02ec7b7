// Runs the programs in libtorch/. Beside each is what it printed when built against
// libtorch 2.14.1.
#include <tests/support/Recorded.h>
#include <tests/support/Support.h>

#include <cstdio>

namespace torch::test {
namespace {

void expect_libtorchs_output(const std::string& program, double tolerance) {
  const std::string command = "'" BUILT "libtorch_" + program + "'";
  FILE* pipe = popen(command.c_str(), "r");
  ASSERT_NE(pipe, nullptr);
  std::string text;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) text += static_cast<char>(c);
  EXPECT_EQ(pclose(pipe), 0) << command;
  expect_as_recorded(text, RECORDED + program + ".txt", tolerance);
}

TEST(LibtorchPrograms, AnAutoencoderTrainsResumesAndSamplesAlike) {
  expect_libtorchs_output("Autoencoder", 5e-4);
}

TEST(LibtorchPrograms, APolicyTakesTheSameActionsAndLearnsAlike) {
  expect_libtorchs_output("PolicyGradient", 5e-4);
}

TEST(LibtorchPrograms, SolversReachTheSameAnswers) { expect_libtorchs_output("Solver", 2e-6); }

TEST(LibtorchPrograms, IdiomsMeanTheSame) { expect_libtorchs_output("Idioms", 2e-5); }

}  // namespace
}  // namespace torch::test
