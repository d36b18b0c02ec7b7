// Attention for one tile of queries and keys at a time, whose weights never leave the cache.
//
// Everything about a block of queries is kept transposed, with a column for each query. Then the
// keys and the values are the left operand of each product, which is used where it lies.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Blocks.h>
#include <ATen/native/cpu/simd/NetworkRows.h>
#include <ATen/native/cpu/simd/ScoreTiles.h>

#include <cmath>

namespace at::native::cpu {
namespace {

constexpr int64_t kTileKeys = 96;

// One head of one example.
template <class T>
struct Head {
  Head(const AttentionProblem& problem, int64_t index)
      : example(index / problem.heads),
        head(index % problem.heads),
        key_head(head / (problem.heads / problem.key_heads)),
        logsumexp(static_cast<T*>(problem.logsumexp) + index * problem.queries) {}

  Strided<T> by_query(const HeadMatrices& all, int64_t first) const { return at(all, head, first); }
  Strided<T> by_key(const HeadMatrices& all, int64_t first) const {
    return at(all, key_head, first);
  }

  Strided<T> at(const HeadMatrices& all, int64_t which, int64_t row) const {
    return {static_cast<T*>(all.data) + example * all.batch_stride + which * all.head_stride +
                row * all.row_stride,
            all.row_stride, 1};
  }

  int64_t example;
  int64_t head;
  int64_t key_head;
  T* logsumexp;
};

template <class T>
Strided<T> transposed(Strided<T> matrix) {
  return {matrix.data, matrix.column_stride, matrix.row_stride};
}

// How many queries go together. Those of a causal tile on the diagonal waste half of its work.
template <class T>
int64_t block_queries(const AttentionProblem& p) {
  const int64_t most = (p.is_causal && p.keys <= 256 ? 128 : 256) / sizeof(T);
  const int64_t blocks = divup(p.queries, most);
  return simd::block_kernels<T>().padded(divup(p.queries, blocks));
}

// One thread's buffers, and the work on a block of queries.
template <class T>
class Blocks {
 public:
  explicit Blocks(const AttentionProblem& problem) : p_(problem) {
    // Columns past the last query are computed with the rest, and never copied out.
    std::fill_n(buffer_.data(), buffer_rows_ * width_, T{0});
  }

  // [forward]
  void forward(const Head<T>& head, Interval block) {
    const auto [largest, total] = std::pair(per_query_, per_query_ + width_);
    std::fill_n(largest, width_, -std::numeric_limits<T>::infinity());
    std::fill_n(total, width_, T{0});
    std::fill_n(results_.data, p_.features * width_, T{0});
    take(queries_, head.by_query(p_.query, block.begin), block);

    for_each_tile(head, block, [&](Interval keys, const simd::ScoreTile<T>& tile) {
      scores_.weigh(tile, {largest, total, results_.data, p_.features});
      multiply(results_, transposed(head.by_key(p_.value, keys.begin)), weights_,
               {p_.features, width_, keys.length()}, 1, 1);
    });

    // A query that sees no key at all gets zeros.
    for (int64_t i = 0; i < block.length(); ++i) {
      head.logsumexp[block.begin + i] = total[i] == 0 ? 0 : largest[i] + std::log(total[i]);
      total[i] = total[i] == 0 ? 0 : 1 / total[i];
    }
    for (T* row = results_.data; row < results_.data + p_.features * width_; row += width_) {
      rows_.weigh(row, row, total, nullptr, width_);
    }
    give(head.by_query(p_.output, block.begin), block);
  }
  // [forward]

  void backward(const Head<T>& head, Interval block, const AttentionGradients& grads) {
    const Strided<T> query = head.by_query(p_.query, block.begin);
    const Strided<T> grad = head.by_query(grads.output, block.begin);
    take(queries_, query, block);
    take(grads_, grad, block);
    const Strided<T> query_rows = as_panels(query, block, query_rows_);
    const Strided<T> grad_rows = as_panels(grad, block, grad_rows_);

    // The mean of a query's slopes, by weight, is its output times the output's gradient.
    const auto [logsumexp, means] = std::pair(per_query_, per_query_ + width_);
    for (int64_t i = 0; i < block.length(); ++i) {
      logsumexp[i] = head.logsumexp[block.begin + i];
      means[i] = static_cast<T>(rows_
                                    .sum_row(head.by_query(p_.output, block.begin + i).data,
                                             grad.data + i * grad.row_stride, 0, p_.features)
                                    .product);
    }

    for_each_tile(head, block, [&](Interval keys, const simd::ScoreTile<T>& tile) {
      multiply(slopes_, head.by_key(p_.value, keys.begin), grads_,
               {keys.length(), width_, p_.features}, 1, 0);
      scores_.differentiate(tile, slopes_.data, logsumexp, means);
      const Sizes by_keys{keys.length(), p_.features, block.length()};
      multiply(head.by_key(grads.value, keys.begin), weights_, grad_rows, by_keys, 1, 1);
      multiply(head.by_key(grads.key, keys.begin), slopes_, query_rows, by_keys, scale_, 1);
      multiply(results_, transposed(head.by_key(p_.key, keys.begin)), slopes_,
               {p_.features, width_, keys.length()}, scale_, keys.begin == 0 ? 0 : 1);
    });
    give(head.by_query(grads.query, block.begin), block);
  }

 private:
  using Sizes = std::array<int64_t, 3>;  // The rows and columns of a product, and its steps.

  // Writes the scores of each tile that the block can see into `weights_`, and calls `visit`.
  template <class Visit>
  void for_each_tile(const Head<T>& head, Interval block, Visit visit) {
    const int64_t visible = p_.is_causal ? std::min(p_.keys, block.end) : p_.keys;
    for (int64_t first = 0; first < visible; first += kTileKeys) {
      const Interval keys{first, std::min(visible, first + kTileKeys)};
      multiply(weights_, head.by_key(p_.key, first), queries_, {keys.length(), width_, p_.features},
               scale_, 0);
      const bool has_mask = p_.mask.data != nullptr;
      if (has_mask) {
        const Strided<T> mask = head.by_query(p_.mask, block.begin);
        copy_matrix<T>(transposed(mask_), {mask.data + first, mask.row_stride, 1}, block.length(),
                       keys.length());
      }
      visit(keys, simd::ScoreTile<T>{weights_.data, keys.length(), width_,
                                     p_.is_causal ? block.begin - first : kTileKeys,
                                     has_mask ? mask_.data : nullptr});
    }
  }

  void take(Strided<T> buffer, Strided<T> rows, Interval block) const {
    copy_matrix<T>(transposed(buffer), rows, block.length(), p_.features);
  }
  void give(Strided<T> rows, Interval block) const {
    copy_matrix<T>(rows, transposed(results_), block.length(), p_.features);
  }

  // The right operand of a product is read in whole vectors.
  Strided<T> as_panels(Strided<T> rows, Interval block, T* spare) const {
    const Strided<T> copy{spare, blocks_.padded(p_.features), 1};
    copy_matrix<T>(copy, rows, block.length(), p_.features);
    return copy;
  }

  // c = alpha * a * b + beta * c
  void multiply(Strided<T> c, Strided<T> a, Strided<T> b, Sizes sizes, T alpha, T beta) const {
    const auto [rows, columns, steps] = sizes;
    int64_t* a_rows = offsets_.data();
    int64_t* c_rows = a_rows + rows;
    int64_t* a_steps = c_rows + rows;
    Walk(a.row_stride).list(a_rows, 0, rows);
    Walk(c.row_stride).list(c_rows, 0, rows);
    Walk(a.column_stride).list(a_steps, 0, steps);
    for (int64_t first = 0; first < columns; first += blocks_.panel_columns) {
      blocks_.multiply({rows, std::min(blocks_.panel_columns, columns - first), steps, a.data,
                        a_rows, a_steps, b.data + first, b.row_stride, c.data + first, c_rows,
                        alpha, beta});
    }
  }

  // The next `rows` rows of the buffer.
  Strided<T> carve(int64_t rows) {
    carved_ += rows;
    return {buffer_.data() + (carved_ - rows) * width_, width_, 1};
  }

  const AttentionProblem& p_;
  const simd::BlockKernels<T>& blocks_ = simd::block_kernels<T>();
  const simd::ScoreKernels<T>& scores_ = simd::score_kernels<T>();
  const simd::StatisticsRows<T>& rows_ = simd::statistics_rows<T>();
  T scale_ = static_cast<T>(p_.scale);
  int64_t width_ = block_queries<T>(p_);
  int64_t features_ = blocks_.padded(p_.features);
  int64_t buffer_rows_ = 2 + 5 * features_ + 3 * kTileKeys;
  int64_t carved_ = 0;
  Scratch<int64_t> offsets_{3 * std::max(kTileKeys, features_)};
  Scratch<T> buffer_{buffer_rows_ * width_};
  T* per_query_ = carve(2).data;
  Strided<T> queries_ = carve(features_);
  Strided<T> results_ = carve(features_);  // The outputs, or the gradient of the queries.
  Strided<T> weights_ = carve(kTileKeys);
  Strided<T> mask_ = carve(kTileKeys);
  Strided<T> slopes_ = carve(kTileKeys);
  Strided<T> grads_ = carve(features_);
  T* query_rows_ = carve(features_).data;
  T* grad_rows_ = carve(features_).data;
};

// A model that generates text asks one query at a time, which would fill one lane of each vector.
// So there the vectors run along the features instead, in two products of a matrix and a vector.
template <class T>
void attend_once(const AttentionProblem& p, const Head<T>& head, T* weights) {
  const int64_t keys = p.is_causal ? 1 : p.keys;
  const auto rows = [](Strided<T> matrix) {
    return MatrixStack{matrix.data, 0, matrix.row_stride, false};
  };
  const bool has_mask = p.mask.data != nullptr;
  if (has_mask) std::copy_n(head.by_query(p.mask, 0).data, keys, weights);
  gemm_kernel({p.dtype, 1, keys, 1, p.features, p.scale, has_mask ? 1 : 0,
               rows(head.by_key(p.key, 0)), rows({head.by_query(p.query, 0).data, 1, 1}),
               rows({weights, 1, 1})});
  *head.logsumexp = simd::score_kernels<T>().weigh_row(weights, keys);
  gemm_kernel({p.dtype, 1, 1, p.features, keys, 1, 0, rows({weights, keys, 1}),
               rows(head.by_key(p.value, 0)), rows(head.by_query(p.output, 0))});
}

template <class T>
void forward(const AttentionProblem& p) {
  const int64_t heads = p.batch * p.heads;
  if (p.queries == 1) {
    return parallel_for(0, heads, grain_for(p.keys * p.features), [&](int64_t begin, int64_t end) {
      const Scratch<T> weights(p.keys);
      for (int64_t index = begin; index < end; ++index)
        attend_once<T>(p, {p, index}, weights.data());
    });
  }
  const int64_t width = block_queries<T>(p);
  const int64_t blocks = divup(p.queries, width);
  const int64_t grain = 1 + kProductGrain / (width * p.keys * (2 * p.features + 32));
  parallel_for(0, heads * blocks, grain, [&](int64_t begin, int64_t end) {
    Blocks<T> own(p);
    for (int64_t task = begin; task < end; ++task) {
      // Late causal blocks cost the most, so they take turns with early ones.
      const int64_t turn = task % blocks;
      const int64_t first = (turn % 2 == 0 ? turn / 2 : blocks - 1 - turn / 2) * width;
      own.forward({p, task / blocks}, {first, std::min(p.queries, first + width)});
    }
  });
}

// All the queries that share a head of keys add into its gradients, so one thread has them.
template <class T>
void backward(const AttentionProblem& p, const AttentionGradients& grads) {
  const int64_t width = block_queries<T>(p);
  const int64_t sharers = p.heads / p.key_heads;
  const int64_t grain = 1 + kProductGrain / sharers / p.queries / (p.keys * (5 * p.features + 32));
  parallel_for(0, p.batch * p.key_heads, grain, [&](int64_t begin, int64_t end) {
    Blocks<T> own(p);
    for (int64_t index = begin * sharers; index < end * sharers; ++index) {
      for (int64_t first = 0; first < p.queries; first += width) {
        own.backward({p, index}, {first, std::min(p.queries, first + width)}, grads);
      }
    }
  });
}

}  // namespace

void attention_kernel(const AttentionProblem& problem) {
  (problem.dtype == kFloat ? forward<float> : forward<double>)(problem);
}

void attention_backward_kernel(const AttentionProblem& problem, const AttentionGradients& grads) {
  (problem.dtype == kFloat ? backward<float> : backward<double>)(problem, grads);
}

}  // namespace at::native::cpu
