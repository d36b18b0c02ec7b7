#include <ATen/Parallel.h>
#include <ATen/native/cpu/Pairs.h>
#include <ATen/native/cpu/RowChunks.h>
#include <ATen/native/cpu/simd/StoredMatrices.h>

#include <cstring>

namespace at::native::cpu {
namespace {

// The stride of copied rows. It is an odd number of lines, so that they do not compete for the same
// places in the cache.
int64_t pitch_for(int64_t steps) { return (divup(steps, 16) | 1) * 16; }

}  // namespace

template <class S>
int64_t RowChunks<S>::room_for(int64_t steps) {
  return kChunkRows * (NarrowFloat<S> ? pitch_for(steps) : steps);
}

template <class S>
void RowChunks<S>::take_terms(Interval terms) {
  terms_ = terms;
  if (pairs_ == nullptr) return steps_.list(step_offsets_, terms.begin, terms.length());

  // The rows of a linear layer's input lie in pairs already, as do channels that come last.
  const std::optional<Walk> words = steps_.by_words();
  lies_in_words_ = pairs_->takes_any_offsets && words && rows_.is_even() &&
                   (terms.begin | terms.end) % 2 == 0 &&
                   reinterpret_cast<uintptr_t>(a_) % sizeof(T) == 0;
  if (words && lies_in_words_)
    return words->list(step_offsets_, terms.begin / 2, terms.length() / 2);
  Walk(1).list(step_offsets_, 0, divup(terms.length(), 2));
}

template <class S>
void RowChunks<S>::present(simd::PanelProduct<T>& product, Interval chunk, bool is_reused,
                           T* room) {
  rows_.list(row_offsets_, chunk.begin, chunk.length());
  product.rows = chunk.length();
  product.steps = terms_.length();
  product.a_rows = row_offsets_;
  product.a_steps = step_offsets_;
  if constexpr (NarrowFloat<S>) {
    pairs_ != nullptr ? pair(product, chunk, room) : widen(product, chunk, room);
  } else {
    product.a = a_;
    if (is_reused && should_gather(chunk)) gather(product, room);
  }
}

// Where each step is far from the last, the lines that a block reads would be few bytes of use
// each, and would compete for the same few places in the cache.
template <class S>
bool RowChunks<S>::should_gather(Interval chunk) const {
  return rows_.stride() == 1 && steps_.stride() * sizeof(T) >= 1024 &&
         rows_.run_from(chunk.begin) >= chunk.length();
}

template <class S>
void RowChunks<S>::gather(simd::PanelProduct<T>& product, T* room) {
  for (int64_t step = 0; step < product.steps; ++step) {
    std::memcpy(room + step * kChunkRows, product.a + row_offsets_[0] + step_offsets_[step],
                product.rows * sizeof(T));
    copied_steps_[step] = step * kChunkRows;
  }
  Walk(1).list(row_offsets_, 0, product.rows);
  product.a = room;
  product.a_steps = copied_steps_;
}

template <class S>
void RowChunks<S>::pair(simd::PanelProduct<T>& product, Interval chunk, T* room) {
  if constexpr (std::is_same_v<S, BFloat16>) {
    product.steps = divup(terms_.length(), 2);
    if (lies_in_words_) {
      for (int64_t row = 0; row < product.rows; ++row) row_offsets_[row] >>= 1;
      product.a = reinterpret_cast<const T*>(a_);
      return;
    }
    const int64_t pitch = pitch_for(words_for(terms_.length()));
    pair_rows(room, pitch, a_, steps_, terms_, rows_, chunk);
    Walk(pitch).list(row_offsets_, 0, product.rows);
    product.a = room;
  }
}

// It goes along whichever of the rows and the steps lie in the longer runs.
template <class S>
void RowChunks<S>::widen(simd::PanelProduct<T>& product, Interval chunk, T* room) {
  const auto run_of = [](const Walk& walk, Interval some) {
    return walk.stride() == 1 ? std::min(walk.run_from(0), some.length()) : 0;
  };
  const int64_t along_steps = run_of(steps_, terms_);
  const int64_t along_rows = run_of(rows_, chunk);
  const bool by_rows = along_steps >= along_rows;
  const int64_t pitch = by_rows ? pitch_for(product.steps) : kChunkRows;
  const auto widen_rows = simd::stored_kernels<S>().widen_rows;
  if (std::max(along_steps, along_rows) == 0) {
    for (int64_t row = 0; row < product.rows; ++row) {
      for (int64_t step = 0; step < product.steps; ++step)
        room[row * pitch + step] = a_[row_offsets_[row] + step_offsets_[step]];
    }
  } else if (by_rows) {
    in_runs(terms_, steps_, [&](Interval run) {
      const int64_t step = run.begin - terms_.begin;
      widen_rows(room + step, pitch, a_ + step_offsets_[step], row_offsets_, product.rows,
                 run.length());
    });
  } else {
    in_runs(chunk, rows_, [&](Interval run) {
      const int64_t row = run.begin - chunk.begin;
      widen_rows(room + row, pitch, a_ + row_offsets_[row], step_offsets_, product.steps,
                 run.length());
    });
  }
  Walk(by_rows ? pitch : 1).list(row_offsets_, 0, product.rows);
  Walk(by_rows ? 1 : pitch).list(copied_steps_, 0, product.steps);
  product.a = room;
  product.a_steps = copied_steps_;
}

template class RowChunks<float>;
template class RowChunks<double>;
template class RowChunks<Half>;
template class RowChunks<BFloat16>;

}  // namespace at::native::cpu
