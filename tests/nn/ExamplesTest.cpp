// The example models, with small random weights.
#include <docs/examples/gpt2.h>
#include <docs/examples/gpt2_tokens.h>
#include <docs/examples/resnet.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

TEST(ResNet, HasThePublishedNamesAndSeesEachImageAlone) {
  manual_seed(0);
  resnet::ResNet18 model(4, 5);
  const auto state = model->state_dict();
  EXPECT_EQ(state.size(), 122U);
  EXPECT_EQ(state["layer4.0.downsample.0.weight"].sizes(), IntArrayRef({32, 16, 1, 1}));
  model->eval();
  const Tensor images = randn({2, 3, 32, 40}), logits = model(images);
  EXPECT_SAME(model(images.slice(0, 1)), logits.slice(0, 1), 1e-5);
  EXPECT_FALSE(logits[0].allclose(logits[1]));
}

TEST(Gpt2, GivesTheSameWithTheCacheAsWithout) {
  manual_seed(0);
  const NoGradGuard no_grad;
  gpt2::GPT2 model(
      gpt2::Config{.vocabulary = 11, .context = 12, .width = 8, .heads = 2, .layers = 2});
  for (const Tensor& weight : model->parameters()) weight.normal_();
  const Tensor prompt = randint(11, {2, 4}, kLong),
               text = cat({prompt, model->generate(prompt, 6)}, 1);

  gpt2::Cache whole = model->new_cache(2, 10), pieces = model->new_cache(2, 10);
  const Tensor features = model(text, whole);
  EXPECT_SAME(model->logits(features).argmax(-1).slice(1, 3, 9), text.slice(1, 4));
  std::vector<Tensor> parts;
  for (const Tensor& piece : text.split({3, 1, 6}, 1)) parts.push_back(model(piece, pieces));
  EXPECT_SAME(cat(parts, 1), features, 1e-4);
  EXPECT_ERROR(model->generate(prompt, 9), "13 tokens");
}

TEST(Gpt2, JoinsBytesInTheOrderOfTheMerges) {
  std::istringstream merges("#version: 0.2\nb c\na b\n\xC4\xA0 a\n");
  const gpt2::Tokens tokens(merges);
  EXPECT_EQ(tokens.encode("abc a!"), (std::vector<int64_t>{64, 256, 258, 0}));
  EXPECT_EQ(tokens.decode(258), " a");
}

}  // namespace
}  // namespace torch::test
