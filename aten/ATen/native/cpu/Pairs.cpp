#include <ATen/Parallel.h>
#include <ATen/native/cpu/Pairs.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Amx.h>
#include <ATen/native/cpu/simd/Blocks.h>

namespace at::native::cpu {

int64_t words_for(int64_t steps) { return divup(steps, 2 * simd::kTileSide) * simd::kTileSide; }

void pair_columns(float* out, int64_t pitch, const BFloat16* b, const Walk& steps, Interval terms,
                  int64_t columns, int64_t column_stride) {
  const int64_t zeros_from = columns < pitch ? 0 : terms.length() / 2;
  std::memset(out + zeros_from * pitch, 0,
              (words_for(terms.length()) - zeros_from) * pitch * sizeof(float));

  constexpr auto kBytes = static_cast<int64_t>(sizeof(BFloat16));
  const auto interleave = simd::pair_kernels().interleave;
  for (int64_t term = terms.begin; term < terms.end;) {
    float* row = out + (term - terms.begin) / 2 * pitch;
    const BFloat16* first = b + steps.offset(term);
    const int64_t pairs = std::min(steps.run_from(term), terms.end - term) / 2;
    if (steps.stride() == 1 && pairs > 0) {
      // A column lies in pairs already, as a row of a linear layer's weight does.
      simd::transposer(2 * kBytes)(reinterpret_cast<char*>(row), pitch * 2 * kBytes,
                                   reinterpret_cast<const char*>(first), column_stride * kBytes,
                                   columns, pairs);
      term += 2 * pairs;
    } else if (column_stride == 1 && term + 1 < terms.end) {
      interleave(row, first, b + steps.offset(term + 1), columns);
      term += 2;
    } else {
      for (int64_t half = 0; half < 2 && term < terms.end; ++half, ++term) {
        copy_matrix<BFloat16>({reinterpret_cast<BFloat16*>(row) + half, 0, 2},
                              {b + steps.offset(term), 0, column_stride}, 1, columns);
      }
    }
  }
}

void pair_rows(float* out, int64_t pitch, const BFloat16* a, const Walk& steps, Interval terms,
               const Walk& rows, Interval some) {
  auto* halves = reinterpret_cast<BFloat16*>(out);
  in_runs(some, rows, [&](Interval down) {
    const BFloat16* first = a + rows.offset(down.begin);
    in_runs(terms, steps, [&](Interval along) {
      copy_matrix<BFloat16>(
          {halves + (down.begin - some.begin) * 2 * pitch + along.begin - terms.begin, 2 * pitch,
           1},
          {first + steps.offset(along.begin), rows.stride(), steps.stride()}, down.length(),
          along.length());
    });
  });
  const int64_t zeros = 2 * words_for(terms.length()) - terms.length();
  for (int64_t row = 0; zeros > 0 && row < some.length(); ++row)
    std::memset(static_cast<void*>(halves + row * 2 * pitch + terms.length()), 0, zeros * 2);
}

}  // namespace at::native::cpu
