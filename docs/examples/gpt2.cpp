// Continues a text, with the published weights of DistilGPT2 or of GPT-2.
//
//     hf download distilbert/distilgpt2 model.safetensors merges.txt --local-dir distilgpt2
//     gpt2 distilgpt2 "The best way to learn a library is" 30
#include "gpt2.h"

#include <glass/Formats.h>

#include <fstream>

#include "gpt2_tokens.h"

gpt2::GPT2 load_model(const std::string& path) {
  // Some files put "transformer." before each name, and some hold each layer's causal mask.
  glass::NamedTensors weights;
  for (const auto& item : glass::load_safetensors(path)) {
    std::string name = item.key();
    if (name.starts_with("transformer.")) name.erase(0, name.find('.') + 1);
    if (!name.ends_with(".attn.bias")) weights.insert(name, item.value());
  }

  gpt2::Config config{.vocabulary = weights["wte.weight"].size(0),
                      .context = weights["wpe.weight"].size(0),
                      .width = weights["wte.weight"].size(1),
                      .heads = weights["wte.weight"].size(1) / 64,
                      .layers = 0};
  while (weights.contains(c10::str("h.", config.layers, ".ln_1.weight"))) ++config.layers;
  gpt2::GPT2 model(config);
  model->load_state_dict(weights);
  return model;
}

int main(int argc, char** argv) try {
  TORCH_CHECK(argc == 3 || argc == 4, "usage: gpt2 FOLDER PROMPT [COUNT]");
  const std::string folder = argv[1], prompt = argv[2];
  const int count = argc == 4 ? std::atoi(argv[3]) : 30;
  const gpt2::GPT2 model = load_model(folder + "/model.safetensors");
  std::ifstream merges(folder + "/merges.txt");
  const gpt2::Tokens tokens(merges);

  const torch::Tensor made =
      model->generate(torch::tensor(tokens.encode(prompt)).unsqueeze(0), count);
  std::cout << prompt;
  for (const torch::Tensor& token : made[0].unbind())
    std::cout << tokens.decode(token.item<int64_t>());
  std::cout << '\n';
} catch (const c10::Error& error) {
  std::cerr << error.what_without_backtrace() << '\n';
  return 1;
}
