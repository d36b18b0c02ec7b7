// Against what libtorch and PyTorch wrote: the text of Catalogue.cpp, and saved modules.
#include <tests/support/Recorded.h>
#include <tests/support/Support.h>

std::string catalogue();

namespace torch::test {
namespace {

TEST(Catalogue, EveryModuleStartsPrintsAndComputesAsInLibtorch) {
  expect_as_recorded(catalogue(), TESTS_FOLDER "/nn/catalogue.txt", 3e-4);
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
