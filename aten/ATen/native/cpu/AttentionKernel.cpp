// Attention for one tile of queries and keys at a time, whose weights never leave the cache.
//
// Everything about a block of queries is kept transposed, with a column for each query. Then the
// keys and the values are the left operand of each product, which is used where it lies.
// Operands of 16 bits are widened a block or a tile at a time, and all the arithmetic is in Float.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/ConvertMatrix.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/VectorProduct.h>
#include <ATen/native/cpu/simd/Blocks.h>
#include <ATen/native/cpu/simd/ScoreTiles.h>

#include <cmath>

namespace at::native::cpu {
namespace {

constexpr int64_t kTileKeys = 96;

// One head of one example, whose operands are stored as `S`.
template <class S>
struct Head {
  using T = opmath_type<S>;

  Head(const AttentionProblem& problem, int64_t index)
      : example(index / problem.heads),
        head(index % problem.heads),
        key_head(head / (problem.heads / problem.key_heads)),
        logsumexp(static_cast<T*>(problem.logsumexp) + index * problem.queries) {}

  Strided<S> by_query(const HeadMatrices& all, int64_t first) const {
    return {static_cast<S*>(all.data) + offset(all, head, first), all.row_stride, 1};
  }
  Strided<S> by_key(const HeadMatrices& all, int64_t first) const {
    return {static_cast<S*>(all.data) + offset(all, key_head, first), all.row_stride, 1};
  }

  int64_t offset(const HeadMatrices& all, int64_t which, int64_t row) const {
    return example * all.batch_stride + which * all.head_stride + row * all.row_stride;
  }

  // Copies a rectangle of the mask, with a row for each query.
  void take_mask(Strided<T> to, const AttentionMask& mask, Interval queries, Interval keys) const {
    const int64_t first = offset(mask.rows, head, queries.begin) + keys.begin * mask.key_stride;
    c10::impl::visit_dtype(mask.dtype, [&]<class M>() {
      if constexpr (std::is_floating_point_v<opmath_type<M>>) {
        convert_matrix<T, M>(
            to, {static_cast<M*>(mask.rows.data) + first, mask.rows.row_stride, mask.key_stride},
            queries.length(), keys.length());
      }
    });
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

template <class T>
Strided<T> from_row(Strided<T> matrix, int64_t row) {
  return {matrix.data + row * matrix.row_stride, matrix.row_stride, matrix.column_stride};
}

// How many queries go together. Those of a causal tile on the diagonal waste half of its work.
template <class T>
int64_t block_queries(const AttentionProblem& p) {
  const int64_t most = (p.is_causal && p.keys <= 256 ? 128 : 256) / sizeof(T);
  const int64_t blocks = divup(p.queries, most);
  return simd::block_kernels<T>().padded(divup(p.queries, blocks));
}

// Which of a head's gradients a thread finds: those of every `ways`th tile of keys, and of every
// `ways`th block of queries.
struct Share {
  int64_t ways;
  int64_t turn;

  bool has(int64_t index) const { return index % ways == turn; }
  // Where its sums for the tile of keys from `first` start, if they lie one after another.
  int64_t packed_row(int64_t first) const { return first / kTileKeys / ways * kTileKeys; }
};

// One thread's buffers, and the work on a block of queries.
template <class S>
class Blocks {
 public:
  using T = opmath_type<S>;

  explicit Blocks(const AttentionProblem& problem) : p_(problem) {
    // Columns past the last query are computed with the rest, and never copied out.
    std::fill_n(buffer_.data(), buffer_rows_ * width_, T{0});
  }

  // [forward]
  void forward(const Head<S>& head, Interval block) {
    const auto [largest, total] = std::pair(per_query_, per_query_ + width_);
    std::fill_n(largest, width_, -std::numeric_limits<T>::infinity());
    std::fill_n(total, width_, T{0});
    std::fill_n(results_.data, p_.features * width_, T{0});
    take(queries_, head.by_query(p_.query, block.begin), block);

    for_each_tile(head, block, {1, 0},
                  [&](Interval keys, Strided<T> /*key_rows*/, const Scores& tile) {
                    scores_.weigh(tile, {largest, total, results_.data, p_.features});
                    multiply(results_, transposed(tile_of(head, p_.value, keys, 1)), weights_,
                             {p_.features, width_, keys.length()}, 1, 1);
                  });

    // A query that sees no key at all gets zeros.
    for (int64_t i = 0; i < block.length(); ++i) {
      head.logsumexp[block.begin + i] = total[i] == 0 ? 0 : largest[i] + std::log(total[i]);
      total[i] = total[i] == 0 ? 0 : 1 / total[i];
    }
    scores_.scale_columns(results_.data, total, p_.features, width_);
    give(head.by_query(p_.output, block.begin), block);
  }
  // [forward]

  // Writes the gradient of the block's queries, and adds to those of the keys and values, as far
  // as they are in this share.
  void backward(const Head<S>& head, Interval block, const AttentionGradients& grads, Share share,
                Strided<T> key_sums, Strided<T> value_sums) {
    const bool has_queries = share.has(block.begin / width_);
    const Strided<S> query = head.by_query(p_.query, block.begin);
    const Strided<S> grad = head.by_query(grads.output, block.begin);
    take(queries_, query, block);
    take(grads_, grad, block);
    const Strided<T> query_rows = as_panels(query, block, query_rows_);
    const Strided<T> grad_rows = as_panels(grad, block, grad_rows_);

    // The mean of a query's slopes, by weight, is its output times the output's gradient.
    const auto [logsumexp, means] = std::pair(per_query_, per_query_ + width_);
    std::copy_n(head.logsumexp + block.begin, block.length(), logsumexp);
    take(results_, head.by_query(p_.output, block.begin), block);
    scores_.dot_columns(means, results_.data, grads_.data, p_.features, width_);

    const Share needed = has_queries ? Share{1, 0} : share;
    for_each_tile(head, block, needed, [&](Interval keys, Strided<T> key_rows, const Scores& tile) {
      multiply(slopes_, tile_of(head, p_.value, keys, 1), grads_,
               {keys.length(), width_, p_.features}, 1, 0);
      scores_.differentiate(tile, slopes_.data, logsumexp, means);
      if (share.has(keys.begin / kTileKeys)) {
        const Sizes by_keys{keys.length(), p_.features, block.length()};
        const int64_t row = NarrowFloat<S> ? share.packed_row(keys.begin) : keys.begin;
        multiply(from_row(value_sums, row), weights_, grad_rows, by_keys, 1, 1);
        multiply(from_row(key_sums, row), slopes_, query_rows, by_keys, scale_, 1);
      }
      if (has_queries) {
        multiply(results_, transposed(key_rows), slopes_, {p_.features, width_, keys.length()},
                 scale_, keys.begin == 0 ? 0 : 1);
      }
    });
    if (has_queries) give(head.by_query(grads.query, block.begin), block);
  }

 private:
  using Sizes = std::array<int64_t, 3>;  // The rows and columns of a product, and its steps.
  using Scores = simd::ScoreTile<T>;

  // Writes the scores of each tile of `share` that the block sees into `weights_`, and calls
  // `visit`.
  template <class Visit>
  void for_each_tile(const Head<S>& head, Interval block, Share share, Visit visit) {
    const int64_t visible = p_.is_causal ? std::min(p_.keys, block.end) : p_.keys;
    for (int64_t first = share.turn * kTileKeys; first < visible; first += share.ways * kTileKeys) {
      const Interval keys{first, std::min(visible, first + kTileKeys)};
      const Strided<T> key_rows = tile_of(head, p_.key, keys, 0);
      multiply(weights_, key_rows, queries_, {keys.length(), width_, p_.features}, scale_, 0);
      const bool has_mask = p_.mask.rows.data != nullptr;
      if (has_mask) head.take_mask(transposed(mask_), p_.mask, block, keys);
      visit(
          keys, key_rows,
          Scores{weights_.data, keys.length(), width_,
                 p_.is_causal ? block.begin - first : kTileKeys, has_mask ? mask_.data : nullptr});
    }
  }

  // A tile of the keys or of the values: where it lies, or widened into one of two slots.
  Strided<T> tile_of(const Head<S>& head, const HeadMatrices& all, Interval keys, int slot) const {
    if constexpr (NarrowFloat<S>) {
      const Strided<T> tile{widened_.data() + slot * kTileKeys * features_, features_, 1};
      convert_matrix<T, S>(tile, head.by_key(all, keys.begin), keys.length(), p_.features);
      return tile;
    } else {
      return head.by_key(all, keys.begin);
    }
  }

  void take(Strided<T> buffer, Strided<S> rows, Interval block) const {
    convert_matrix<T, S>(transposed(buffer), rows, block.length(), p_.features);
  }
  void give(Strided<S> rows, Interval block) const {
    convert_matrix<S, T>(rows, transposed(results_), block.length(), p_.features);
  }

  // The right operand of a product is read in whole vectors.
  Strided<T> as_panels(Strided<S> rows, Interval block, T* spare) const {
    const Strided<T> copy{spare, features_, 1};
    convert_matrix<T, S>(copy, rows, block.length(), p_.features);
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
  T scale_ = static_cast<T>(p_.scale);
  int64_t width_ = block_queries<T>(p_);
  int64_t features_ = blocks_.padded(p_.features);
  int64_t buffer_rows_ = 2 + 5 * features_ + 3 * kTileKeys;
  int64_t carved_ = 0;
  Scratch<int64_t> offsets_{3 * std::max(kTileKeys, features_)};
  Scratch<T> buffer_{buffer_rows_ * width_};
  Scratch<T> widened_{NarrowFloat<S> ? 2 * kTileKeys * features_ : 0};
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
template <class S, class T = opmath_type<S>>
void attend_once(const AttentionProblem& p, const Head<S>& head, T* weights) {
  const int64_t keys = p.is_causal ? 1 : p.keys;
  const bool has_mask = p.mask.rows.data != nullptr;
  if (has_mask) head.take_mask({weights, keys, 1}, p.mask, {0, 1}, {0, keys});
  multiply_by_vectors<S, T, S>({1,
                                keys,
                                p.features,
                                head.by_key(p.key, 0).data,
                                p.key.row_stride,
                                /*is_across=*/false,
                                head.by_query(p.query, 0),
                                {weights, keys, 1},
                                static_cast<T>(p.scale),
                                has_mask ? T{1} : T{0}});
  *head.logsumexp = simd::score_kernels<T>().weigh_row(weights, keys);
  multiply_by_vectors<S, S, T>({1,
                                p.features,
                                keys,
                                head.by_key(p.value, 0).data,
                                p.value.row_stride,
                                /*is_across=*/true,
                                {weights, keys, 1},
                                head.by_query(p.output, 0),
                                1,
                                0});
}

template <class S, class T = opmath_type<S>>
void forward(const AttentionProblem& p) {
  const int64_t heads = p.batch * p.heads;
  if (p.queries == 1) {
    return parallel_for(0, heads, grain_for(p.keys * p.features), [&](int64_t begin, int64_t end) {
      const Scratch<T> weights(p.keys);
      for (int64_t index = begin; index < end; ++index)
        attend_once<S>(p, {p, index}, weights.data());
    });
  }
  const int64_t width = block_queries<T>(p);
  const int64_t blocks = divup(p.queries, width);
  const int64_t grain = 1 + kProductGrain / (width * p.keys * (2 * p.features + 32));
  parallel_for(0, heads * blocks, grain, [&](int64_t begin, int64_t end) {
    Blocks<S> own(p);
    for (int64_t task = begin; task < end; ++task) {
      // Late causal blocks cost the most, so they take turns with early ones.
      const int64_t turn = task % blocks;
      const int64_t first = (turn % 2 == 0 ? turn / 2 : blocks - 1 - turn / 2) * width;
      own.forward({p, task / blocks}, {first, std::min(p.queries, first + width)});
    }
  });
}

// One share of the gradients of a head of keys and values, and of the queries that attend to it.
template <class S, class T = opmath_type<S>>
void backward_share(const AttentionProblem& p, const AttentionGradients& grads, Blocks<S>& own,
                    int64_t group, Share share) {
  const int64_t sharers = p.heads / p.key_heads;
  const Head<S> leader(p, group * sharers);
  const Strided<S> gradients[] = {leader.by_key(grads.key, 0), leader.by_key(grads.value, 0)};
  const auto for_own_tiles = [&](auto visit) {
    for (int64_t first = share.turn * kTileKeys; first < p.keys; first += share.ways * kTileKeys) {
      for (const int which : {0, 1})
        visit(which, first, NarrowFloat<S> ? share.packed_row(first) : first,
              std::min(kTileKeys, p.keys - first));
    }
  };

  // They are summed in their places, unless those have 16 bits.
  const int64_t elements = NarrowFloat<S> ? (share.packed_row(p.keys) + kTileKeys) * p.features : 0;
  const Scratch<T> spare(2 * elements);
  Strided<T> sums[] = {{spare.data(), p.features, 1}, {spare.data() + elements, p.features, 1}};
  if constexpr (!NarrowFloat<S>) std::ranges::copy(gradients, sums);
  for_own_tiles([&](int which, int64_t /*first*/, int64_t row, int64_t count) {
    for (int64_t i = row; i < row + count; ++i)
      std::fill_n(from_row(sums[which], i).data, p.features, T{0});
  });

  for (int64_t index = group * sharers; index < (group + 1) * sharers; ++index) {
    in_pieces({0, p.queries}, block_queries<T>(p), [&](Interval block) {
      own.backward({p, index}, block, grads, share, sums[0], sums[1]);
    });
  }
  if constexpr (NarrowFloat<S>) {
    for_own_tiles([&](int which, int64_t first, int64_t row, int64_t count) {
      convert_matrix<S, T>(from_row(gradients[which], first), from_row(sums[which], row), count,
                           p.features);
    });
  }
}

// All the queries that share a head of keys add into its gradients, so one thread has them. With
// fewer such heads than threads, each is shared out. A tile whose keys and queries then fall to two
// threads has its scores computed by both, which makes seven products of five. But no sum is
// shared, and each keeps its order.
template <class S>
void backward(const AttentionProblem& p, const AttentionGradients& grads) {
  const int64_t groups = p.batch * p.key_heads;
  const int64_t ways =
      std::clamp<int64_t>(get_num_threads() / groups, 1, divup(p.keys, 2 * kTileKeys));
  const int64_t grain = 1 + kProductGrain * ways / (p.heads / p.key_heads) / p.queries /
                                (p.keys * (5 * p.features + 32));
  parallel_for(0, groups * ways, grain, [&](int64_t begin, int64_t end) {
    Blocks<S> own(p);
    for (int64_t task = begin; task < end; ++task)
      backward_share(p, grads, own, task / ways, {ways, task % ways});
  });
}

}  // namespace

void attention_kernel(const AttentionProblem& problem) {
  c10::impl::visit_dtype(problem.dtype, [&]<class S>() {
    if constexpr (std::is_floating_point_v<opmath_type<S>>) forward<S>(problem);
  });
}

void attention_backward_kernel(const AttentionProblem& problem, const AttentionGradients& grads) {
  c10::impl::visit_dtype(problem.dtype, [&]<class S>() {
    if constexpr (std::is_floating_point_v<opmath_type<S>>) backward<S>(problem, grads);
  });
}

}  // namespace at::native::cpu
