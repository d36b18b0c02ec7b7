// A user's program, built with debug information, that ends in the way its first argument says.
// With a second argument it makes a trace of its own, for that file.
#include <glass/Trace.h>
#include <sys/wait.h>
#include <torch/torch.h>
#include <unistd.h>

#include <optional>

int main(int argc, char** argv) {
  const std::string ending = argc > 1 ? argv[1] : "";
  std::optional<glass::Trace> trace;
  if (argc > 2) trace.emplace(argv[2]);
  const torch::Tensor x = torch::ones({2, 3});
  const torch::Tensor y = x.exp();
  if (ending == "throw") x.matmul(y);
  if (ending == "exit") std::exit(3);
  if (ending == "abort") std::abort();
  if (ending == "chdir" && chdir("/") != 0) return 1;
  if (ending == "fork") {
    if (fork() == 0) {
      x.cos();
      std::exit(0);
    }
    wait(nullptr);
    _exit(0);  // Whatever file there is now, the child wrote.
  }
  return 0;
}
