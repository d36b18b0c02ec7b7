// Those examples of attention.py that C++ can show too. The site has a tab for each.
#include <autograd/SavedTensorHooks.h>

#include "book.h"

using torch::Tensor;

namespace {

// The size of the storages that a call saves for backward, apart from its arguments. Only Python
// has public hooks on saved tensors, so this uses the ones beneath those.
template <class Attend>
size_t saved_kib(const Attend& attend, int64_t tokens) {
  namespace hooks = torch::autograd::impl;
  struct Kept : hooks::PackedTensor {
    explicit Kept(const Tensor& saved) : tensor(saved.detach()) {}
    Tensor unpack() const override { return tensor; }
    Tensor tensor;
  };
  const auto make = [&] { return torch::randn({1, 1, tokens, 64}, torch::requires_grad()); };
  const Tensor q = make(), k = make(), v = make();
  std::set<const void*> seen = {q.data_ptr(), k.data_ptr(), v.data_ptr()};
  size_t bytes = 0;
  hooks::push_pack_hook([&](const Tensor& saved) {
    if (seen.insert(saved.storage().data()).second) bytes += saved.storage().nbytes();
    return c10::make_intrusive<Kept>(saved);
  });
  attend(q, k, v);
  hooks::pop_pack_hook();
  return bytes / 1024;
}

}  // namespace

int main() {
  torch::manual_seed(0);
  Parts parts;
  parts.begin("plain");
  // [plain]
  const auto plain = [](const Tensor& q, const Tensor& k, const Tensor& v) {
    const Tensor scores = q.matmul(k.mT()) / std::sqrt(q.size(-1));  // [tokens, tokens]
    return scores.softmax(-1).matmul(v);
  };
  const auto fused = [](const Tensor& q, const Tensor& k, const Tensor& v) {
    return torch::scaled_dot_product_attention(q, k, v);
  };
  for (const int tokens : {512, 1024, 2048}) {
    std::printf("%4d tokens: plain saves %5zu KiB, and the operator %zu KiB\n", tokens,
                saved_kib(plain, tokens), saved_kib(fused, tokens));
  }
  // [plain]

  parts.begin("online");
  {
    // [online]
    const Tensor scores = torch::tensor({1.0, 3.0, 2.0, 5.0, 4.0, 0.0});
    double largest = -INFINITY, total = 0;
    for (const Tensor& tile : scores.split(2)) {
      const double now = std::max(largest, tile.max().item<double>());
      total = total * std::exp(largest - now) + (tile - now).exp().sum().item<double>();
      largest = now;
      std::printf("largest %.1f, total %.4f\n", largest, total);
    }
    std::printf("in one go:   total %.4f\n", (scores - scores.max()).exp().sum().item<double>());
    // [online]
  }

  parts.begin("forward");
  // [forward]
  constexpr int64_t tile = 32;
  const auto flash_forward = [&](const Tensor& q, const Tensor& k, const Tensor& v) {
    std::vector<Tensor> outputs, logsumexps;
    for (const Tensor& queries : (q / std::sqrt(q.size(-1))).split(tile)) {  // A task for a core.
      Tensor largest = torch::full({queries.size(0), 1}, -INFINITY);
      Tensor total = torch::zeros({}), output = torch::zeros({});
      for (int64_t j = 0; j < k.size(0); j += tile) {
        const Tensor keys = k.slice(0, j, j + tile), values = v.slice(0, j, j + tile);
        const Tensor scores = queries.mm(keys.t());  // [tile, tile]
        const Tensor now = largest.maximum(scores.amax(1, /*keepdim=*/true));
        const Tensor shrink = (largest - now).exp(), weights = (scores - now).exp();
        total = total * shrink + weights.sum(1, /*keepdim=*/true);
        output = output * shrink + weights.mm(values);
        largest = now;
      }
      outputs.push_back(output / total);
      logsumexps.push_back(largest + total.log());
    }
    return std::pair(torch::cat(outputs), torch::cat(logsumexps));
  };

  const Tensor qkv = torch::randn({3, 100, 16});
  const Tensor q = qkv[0], k = qkv[1], v = qkv[2];
  const auto [output, logsumexp] = flash_forward(q, k, v);
  print(output.allclose(plain(q, k, v), 1e-5, 1e-5));
  // [forward]

  parts.begin("backward");
  // [backward]
  const Tensor grad = torch::randn({100, 16});
  const double scale = 1 / std::sqrt(q.size(-1));
  const Tensor dq = torch::zeros_like(q), dk = torch::zeros_like(k), dv = torch::zeros_like(v);
  const Tensor delta = (grad * output).sum(1, /*keepdim=*/true);
  const auto rows = [&](const Tensor& x, int64_t first) { return x.slice(0, first, first + tile); };
  for (int64_t j = 0; j < k.size(0); j += tile) {
    for (int64_t i = 0; i < q.size(0); i += tile) {
      const Tensor scores = rows(q, i).mm(rows(k, j).t()) * scale;  // Computed again.
      const Tensor weights = (scores - rows(logsumexp, i)).exp();
      const Tensor dscores = weights * (rows(grad, i).mm(rows(v, j).t()) - rows(delta, i)) * scale;
      rows(dv, j) += weights.t().mm(rows(grad, i));
      rows(dk, j) += dscores.t().mm(rows(q, i));
      rows(dq, i) += dscores.mm(rows(k, j));
    }
  }

  const Tensor leaf = qkv.clone().requires_grad_();
  plain(leaf[0], leaf[1], leaf[2]).backward(grad);
  print(torch::stack({dq, dk, dv}).allclose(leaf.grad(), 1e-5, 1e-5));
  // [backward]

  parts.begin("chosen");
  // [chosen]
  const Tensor x = torch::randn({1, 1, 8, 8}, torch::requires_grad());
  for (const auto& [dropout_p, is_causal] : {std::pair(0.0, false), {0.0, true}, {0.1, false}}) {
    const Tensor y = torch::scaled_dot_product_attention(x, x, x, {}, dropout_p, is_causal);
    print("dropout_p", dropout_p, "is_causal", is_causal, y.grad_fn()->name());
  }
  // [chosen]

  parts.begin("halves");
  // [halves]
  const auto [a, log_a] = flash_forward(q, k.slice(0, 0, 50), v.slice(0, 0, 50));
  const auto [b, log_b] = flash_forward(q, k.slice(0, 50), v.slice(0, 50));
  const Tensor share = (log_a - log_b).sigmoid();  // The first half's share of the total.
  print((share * a + (1 - share) * b).allclose(output, 1e-5, 1e-5));
  // [halves]
}
