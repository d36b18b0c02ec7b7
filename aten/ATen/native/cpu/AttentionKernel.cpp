// Attention for one block of queries at a time, whose weights stay in the cache.
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/simd/NetworkRows.h>

namespace at::native::cpu {
namespace {

constexpr int64_t kBlockQueries = 64;

// Some neighbouring queries of one head.
struct Block {
  int64_t example;
  int64_t head;
  int64_t key_head;
  int64_t first;
  int64_t queries;
  int64_t keys;  // How many of the keys any of them may see.
};

template <class T>
class Attention {
 public:
  explicit Attention(const AttentionProblem& problem) : p_(problem) {}

  void forward() const {
    const int64_t tasks = p_.batch * p_.heads * blocks_per_head();
    parallel_for(0, tasks, grain_for(block_cost()), [&](int64_t begin, int64_t end) {
      std::vector<T> weights(block_elements());
      for (int64_t task = begin; task < end; ++task) {
        const Block block = block_at(task);
        write_scores(weights.data(), block);
        for (int64_t i = 0; i < block.queries; ++i) {
          T* row = &weights[i * block.keys];
          logsumexp(block)[i] = rows_.softmax(row, visible_keys(block, i));
          std::fill(row + visible_keys(block, i), row + block.keys, T{0});
        }
        multiply(by_query(p_.output, block), by_pair(weights, block), by_key(p_.value, block),
                 {block.queries, p_.features, block.keys}, 1, 0);
      }
    });
  }

  // All the blocks that share a head of keys add into its gradients, so one thread has them.
  void backward(const AttentionGradients& grads) const {
    const int64_t blocks = p_.heads / p_.key_heads * blocks_per_head();
    const int64_t grain = grain_for(2 * blocks * block_cost());
    parallel_for(0, p_.batch * p_.key_heads, grain, [&](int64_t begin, int64_t end) {
      std::vector<T> weights(block_elements());
      std::vector<T> slopes(block_elements());
      for (int64_t task = begin * blocks; task < end * blocks; ++task) {
        backward_block(grads, block_at(task), weights, slopes);
      }
    });
  }

 private:
  void backward_block(const AttentionGradients& grads, const Block& block, std::vector<T>& weights,
                      std::vector<T>& slopes) const {
    const MatrixStack grad = by_query(grads.output, block);
    write_scores(weights.data(), block);
    multiply(by_pair(slopes, block), grad, transposed(by_key(p_.value, block)),
             {block.queries, block.keys, p_.features}, 1, 0);

    // Through the softmax. The mean of the slopes, by weight, is the output times its gradient.
    for (int64_t i = 0; i < block.queries; ++i) {
      T* weight = &weights[i * block.keys];
      T* slope = &slopes[i * block.keys];
      rows_.exponentiate(weight, logsumexp(block)[i], visible_keys(block, i));
      std::fill(weight + visible_keys(block, i), weight + block.keys, T{0});
      const T* output = row_of(by_query(p_.output, block), i);
      const auto mean =
          static_cast<T>(rows_.sum_row(output, row_of(grad, i), 0, p_.features).product);
      for (int64_t j = 0; j < block.keys; ++j) slope[j] = (slope[j] - mean) * weight[j];
    }

    multiply(by_key(grads.value, block), transposed(by_pair(weights, block)), grad,
             {block.keys, p_.features, block.queries}, 1, 1);
    multiply(by_key(grads.key, block), transposed(by_pair(slopes, block)),
             by_query(p_.query, block), {block.keys, p_.features, block.queries}, p_.scale, 1);
    multiply(by_query(grads.query, block), by_pair(slopes, block), by_key(p_.key, block),
             {block.queries, p_.features, block.keys}, p_.scale, 0);
  }

  void write_scores(T* scores, const Block& block) const {
    multiply({scores, 0, block.keys, false}, by_query(p_.query, block),
             transposed(by_key(p_.key, block)), {block.queries, block.keys, p_.features}, p_.scale,
             0);
    for (int64_t i = 0; p_.mask.data != nullptr && i < block.queries; ++i) {
      T* row = scores + i * block.keys;
      rows_.weigh(row, row, nullptr, row_of(by_query(p_.mask, block), i), block.keys);
    }
  }

  int64_t blocks_per_head() const { return (p_.queries + kBlockQueries - 1) / kBlockQueries; }
  int64_t block_elements() const { return std::min(p_.queries, kBlockQueries) * p_.keys; }
  int64_t block_cost() const { return block_elements() * (4 + p_.features / 4); }

  Block block_at(int64_t index) const {
    const int64_t head = index / blocks_per_head() % p_.heads;
    const int64_t first = index % blocks_per_head() * kBlockQueries;
    const int64_t queries = std::min(kBlockQueries, p_.queries - first);
    return {index / blocks_per_head() / p_.heads,
            head,
            head / (p_.heads / p_.key_heads),
            first,
            queries,
            p_.is_causal ? std::min(p_.keys, first + queries) : p_.keys};
  }

  int64_t visible_keys(const Block& block, int64_t query) const {
    return p_.is_causal ? std::min(block.keys, block.first + query + 1) : block.keys;
  }

  T* logsumexp(const Block& block) const {
    return static_cast<T*>(p_.logsumexp) + (block.example * p_.heads + block.head) * p_.queries +
           block.first;
  }

  static MatrixStack rows_from(const HeadMatrices& all, int64_t example, int64_t head,
                               int64_t row) {
    return {static_cast<T*>(all.data) + example * all.batch_stride + head * all.head_stride +
                row * all.row_stride,
            0, all.row_stride, false};
  }
  static MatrixStack by_query(const HeadMatrices& all, const Block& block) {
    return rows_from(all, block.example, block.head, block.first);
  }
  static MatrixStack by_key(const HeadMatrices& all, const Block& block) {
    return rows_from(all, block.example, block.key_head, 0);
  }
  // A buffer as a matrix with a row for each query and a column for each key.
  static MatrixStack by_pair(std::vector<T>& buffer, const Block& block) {
    return {buffer.data(), 0, block.keys, false};
  }
  static MatrixStack transposed(MatrixStack matrix) {
    matrix.transposed = true;
    return matrix;
  }
  static const T* row_of(const MatrixStack& matrix, int64_t row) {
    return static_cast<const T*>(matrix.data) + row * matrix.leading_stride;
  }

  // The sizes are the rows and columns of `out`, and the terms of each sum.
  void multiply(const MatrixStack& out, const MatrixStack& a, const MatrixStack& b,
                std::array<int64_t, 3> sizes, double alpha, double beta) const {
    gemm_kernel({p_.dtype, 1, sizes[0], sizes[1], sizes[2], alpha, beta, a, b, out});
  }

  const AttentionProblem& p_;
  const simd::StatisticsRows<T>& rows_ = simd::statistics_rows<T>();
};

}  // namespace

void attention_kernel(const AttentionProblem& problem) {
  if (problem.dtype == kFloat) return Attention<float>(problem).forward();
  Attention<double>(problem).forward();
}

void attention_backward_kernel(const AttentionProblem& problem, const AttentionGradients& grads) {
  if (problem.dtype == kFloat) return Attention<float>(problem).backward(grads);
  Attention<double>(problem).backward(grads);
}

}  // namespace at::native::cpu
