// Shares resampling among threads, by the rows that they write. See Note [Resampling].
#include <ATen/Parallel.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/NetworkRows.h>
#include <ATen/native/cpu/simd/Runs.h>

namespace at::native::cpu {
namespace {

// About how many steps one row of the result takes.
int64_t row_cost(const ResampleProblem& problem) {
  return (problem.rows[0].count * problem.width + 4 * std::ssize(problem.columns)) * problem.inner;
}

// Copies the pixel at each of these offsets. Pixels have from `kChunk` to `kMost` bytes.
template <int64_t kChunk, int64_t kMost>
C10_ALWAYS_INLINE void copy_pixels(char* out, const char* line, IntArrayRef offsets,
                                   int64_t pixel_bytes) {
  const int64_t bytes = kChunk == kMost ? kChunk : pixel_bytes;
#pragma GCC unroll 4
  for (const int64_t offset : offsets) {
    copy_in_chunks<kChunk, kMost>(out, line + offset, bytes);
    out += bytes;
  }
}

// A short path for padding and nearest neighbours, where every element is a copy of one other. It
// converts nothing, and moves the longest run of neighbouring columns as a whole.
template <int64_t kChunk, int64_t kMost>
void copy_rows(const ResampleProblem& p, int64_t bytes) {
  const int64_t rows = std::ssize(p.rows);
  const int64_t columns = std::ssize(p.columns);
  std::vector<int64_t> offsets(columns);
  Interval run{0, 0};
  for (int64_t x = 0, start = 0; x < columns; ++x) {
    offsets[x] = p.columns[x].first * bytes;
    if (x > 0 && offsets[x] != offsets[x - 1] + bytes) start = x;
    if (x + 1 - start > run.length()) run = {start, x + 1};
  }

  const auto copy = simd::run_kernels().copy;
  parallel_for(0, p.outer * rows, grain_for(columns * p.inner), [&](int64_t begin, int64_t end) {
    const char* previous = nullptr;
    for (int64_t at = begin, image = begin / rows, y = begin % rows; at < end; ++at, ++y) {
      if (y == rows) std::tie(image, y) = std::pair(image + 1, 0);
      const char* line = static_cast<const char*>(p.source) +
                         (image * p.height + p.rows[y].first) * p.width * bytes;
      char* out = static_cast<char*>(p.result) + at * columns * bytes;
      if (std::exchange(previous, line) == line) {
        copy(out, out - columns * bytes, columns * bytes);
        continue;
      }
      copy_pixels<kChunk, kMost>(out, line, IntArrayRef(offsets).slice(0, run.begin), bytes);
      copy(out + run.begin * bytes, line + offsets[run.begin], run.length() * bytes);
      copy_pixels<kChunk, kMost>(out + run.end * bytes, line, IntArrayRef(offsets).slice(run.end),
                                 bytes);
    }
  });
}

void resample_by_copies(const ResampleProblem& p) {
  const int64_t bytes = p.inner * static_cast<int64_t>(elementSize(p.source_dtype));
  const auto copy = bytes >= 16  ? copy_rows<16, INT64_MAX>
                    : bytes == 8 ? copy_rows<8, 8>
                    : bytes == 4 ? copy_rows<4, 4>
                    : bytes == 2 ? copy_rows<2, 2>
                    : bytes == 1 ? copy_rows<1, 1>
                                 : copy_rows<2, 16>;
  copy(p, bytes);
}

}  // namespace

void resample_kernel(const ResampleProblem& problem) {
  if (problem.source_dtype == problem.result_dtype &&
      std::ranges::all_of(problem.rows, &Blend::is_copy) &&
      std::ranges::all_of(problem.columns, &Blend::is_copy))
    return resample_by_copies(problem);
  parallel_for(0, problem.outer * std::ssize(problem.rows), grain_for(row_cost(problem)),
               [&](int64_t begin, int64_t end) { simd::resample_rows(problem, begin, end); });
}

void resample_backward_kernel(const ResampleProblem& problem) {
  const int64_t cost = divup(row_cost(problem) * std::ssize(problem.rows), problem.height);
  parallel_for(0, problem.outer * problem.height, grain_for(cost), [&](int64_t begin, int64_t end) {
    simd::resample_backward_rows(problem, begin, end);
  });
}

}  // namespace at::native::cpu
