// GPT-2, of Radford and others, with a cache of keys and values. It uses libtorch's API alone, and
// names its tensors as the published files do.
#pragma once

#include <torch/torch.h>

namespace gpt2 {

namespace nn = torch::nn;
using torch::Tensor;

// The defaults are those of DistilGPT2. GPT-2 itself has 12 layers.
struct Config {
  int64_t vocabulary = 50257;
  int64_t context = 1024;
  int64_t width = 768;
  int64_t heads = 12;
  int64_t layers = 6;
};

// A token attends only to earlier ones, so its keys and values never change. With those kept, each
// new token costs one row of work, and not a pass over the whole text.
struct Cache {
  Tensor memory;       // [layers, keys or values, batch, heads, room, features]
  int64_t length = 0;  // How much of the room is filled.
};

// A linear layer whose weight is [in, out], as in the published files.
struct DenseImpl : nn::Module {
  DenseImpl(int64_t in, int64_t out)
      : weight(register_parameter("weight", torch::randn({in, out}) * 0.02)),
        bias(register_parameter("bias", torch::zeros(out))) {}

  Tensor forward(const Tensor& x) { return torch::linear(x, weight.t(), bias); }

  Tensor weight, bias;
};
TORCH_MODULE(Dense);

struct BlockImpl : nn::Module {
  explicit BlockImpl(const Config& config) : heads(config.heads) {
    const int64_t width = config.width;
    ln_1 = register_module("ln_1", nn::LayerNorm(nn::LayerNormOptions({width})));
    const auto attn = register_module("attn", std::make_shared<nn::Module>());
    split = attn->register_module("c_attn", Dense(width, 3 * width));
    merge = attn->register_module("c_proj", Dense(width, width));
    ln_2 = register_module("ln_2", nn::LayerNorm(nn::LayerNormOptions({width})));
    const auto mlp = register_module("mlp", std::make_shared<nn::Module>());
    widen = mlp->register_module("c_fc", Dense(width, 4 * width));
    narrow = mlp->register_module("c_proj", Dense(4 * width, width));
  }

  // `memory` is this layer's part of the cache, and holds `past` tokens already.
  Tensor forward(Tensor x, const Tensor& memory, int64_t past) {
    const int64_t batch = x.size(0), count = x.size(1);
    const Tensor qkv = split(ln_1(x)).view({batch, count, 3, heads, -1}).permute({2, 0, 3, 1, 4});
    memory.narrow(3, past, count).copy_(qkv.narrow(0, 1, 2));
    const Tensor seen = memory.narrow(3, 0, past + count);

    // `is_causal` suits only the first call. Later, one token may see everything, and several need
    // a mask.
    std::optional<Tensor> mask;
    if (past > 0 && count > 1) mask = x.new_ones({count, past + count}, torch::kBool).tril(past);
    const Tensor mixed = torch::scaled_dot_product_attention(qkv[0], seen[0], seen[1], mask, 0,
                                                             /*is_causal=*/past == 0);
    x = x + merge(mixed.transpose(1, 2).flatten(2));
    return x + narrow(torch::gelu(widen(ln_2(x)), "tanh"));
  }

  int64_t heads;
  nn::LayerNorm ln_1 = nullptr, ln_2 = nullptr;
  Dense split = nullptr, merge = nullptr, widen = nullptr, narrow = nullptr;
};
TORCH_MODULE(Block);

struct GPT2Impl : nn::Module {
  explicit GPT2Impl(const Config& settings = {}) : config(settings) {
    wte = register_module("wte", nn::Embedding(config.vocabulary, config.width));
    wpe = register_module("wpe", nn::Embedding(config.context, config.width));
    blocks = register_module("h", nn::ModuleList());
    for (int64_t i = 0; i < config.layers; ++i) blocks->push_back(Block(config));
    ln_f = register_module("ln_f", nn::LayerNorm(nn::LayerNormOptions({config.width})));
  }

  Cache new_cache(int64_t batch, int64_t room) const {
    TORCH_CHECK(room <= config.context, room, " tokens are more than the model's ", config.context);
    return {wte->weight.new_empty(
        {config.layers, 2, batch, config.heads, room, config.width / config.heads})};
  }

  // The features, [batch, count, width], of `tokens`, [batch, count], which follow those in
  // `cache`.
  Tensor forward(const Tensor& tokens, Cache& cache) {
    Tensor x = wte(tokens) + wpe->weight.narrow(0, cache.length, tokens.size(1));
    for (int64_t i = 0; i < config.layers; ++i) {
      x = blocks->at<BlockImpl>(i).forward(x, cache.memory[i], cache.length);
    }
    cache.length += tokens.size(1);
    return ln_f(x);
  }

  // How likely each token is to come next. The table that reads tokens also writes them.
  Tensor logits(const Tensor& features) const { return torch::linear(features, wte->weight); }

  // The `count` tokens that follow `prompt`, [batch, length], if the likeliest is always taken.
  Tensor generate(const Tensor& prompt, int64_t count) {
    TORCH_CHECK(prompt.size(1) > 0 && count > 0, "generating takes a prompt and a positive count");
    const torch::NoGradGuard no_grad;
    Cache cache = new_cache(prompt.size(0), prompt.size(1) + count);
    std::vector<Tensor> made;
    for (Tensor fresh = prompt; count > 0; --count) {
      fresh = logits(forward(fresh, cache).select(1, -1)).argmax(-1, /*keepdim=*/true);
      made.push_back(fresh);
    }
    return torch::cat(made, 1);
  }

  Config config;
  nn::Embedding wte = nullptr, wpe = nullptr;
  nn::ModuleList blocks = nullptr;
  nn::LayerNorm ln_f = nullptr;
};
TORCH_MODULE(GPT2);

}  // namespace gpt2
