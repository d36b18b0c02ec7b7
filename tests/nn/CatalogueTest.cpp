// Against what libtorch and PyTorch wrote: the text of Catalogue.cpp, and saved modules.
#include <tests/support/Support.h>

#include <fstream>

std::string catalogue();

namespace torch::test {
namespace {

// Words must be the same, unless they are numbers that differ only as rounding makes them.
bool agree(const std::string& line, const std::string& other) {
  std::istringstream ours(line), theirs(other);
  for (std::string a, b; ours >> a;) {
    if (!(theirs >> b)) return false;
    if (a == b) continue;
    char *a_end = nullptr, *b_end = nullptr;
    const double x = std::strtod(a.c_str(), &a_end), y = std::strtod(b.c_str(), &b_end);
    if (*a_end != 0 || *b_end != 0 || !(std::abs(x - y) <= 3e-4 * std::max(1.0, std::abs(y))))
      return false;
  }
  std::string rest;
  return !(theirs >> rest);
}

TEST(Catalogue, EveryModuleStartsPrintsAndComputesAsInLibtorch) {
  std::ifstream recorded(TESTS_FOLDER "/nn/catalogue.txt");
  ASSERT_TRUE(recorded.is_open());
  std::istringstream ours(catalogue());
  std::string heading, line, expected;
  while (std::getline(recorded, expected)) {
    ASSERT_TRUE(std::getline(ours, line));
    if (!expected.starts_with(' ') && expected != ")") heading = expected;
    EXPECT_TRUE(agree(line, expected))
        << heading << "\n  ours:     " << line << "\n  libtorch: " << expected;
  }
  EXPECT_FALSE(std::getline(ours, line));
}

TEST(SavedModules, OfLibtorchAndOfPythonLoad) {
  for (const std::string file : {"libtorch_module.pt", "pytorch_state_dict.pt"}) {
    nn::Sequential net(nn::Linear(3, 2), nn::ReLU(), nn::BatchNorm1d(2),
                       nn::Linear(nn::LinearOptions(2, 1).bias(false)));
    load(net, TESTS_FOLDER "/formats/fixtures/" + file);
    for (const Tensor& parameter : net->parameters()) {
      EXPECT_TRUE(parameter.requires_grad());
      EXPECT_SAME(parameter, counting(parameter.sizes()));
    }
  }
}

}  // namespace
}  // namespace torch::test
