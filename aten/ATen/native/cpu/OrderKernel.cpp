// Sorting, selection and binary search. Threads share the lines.
//
// Each element becomes an unsigned key whose order is the one wanted. NaN and the direction are
// then dealt with once, and a long line can be sorted by its keys' digits with no comparisons.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/functors/Unary.h>

#include <bit>
#include <numeric>

namespace at::native::cpu {
namespace {

constexpr size_t kShortLine = 128;  // Below this, counting digits costs more than comparing.

template <class T>
using Key = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T>
Key<T> key_of(T value) {
  constexpr Key<T> kSign = Key<T>{1} << (8 * sizeof(T) - 1);
  if (functors::is_nan(value)) return ~Key<T>{0};
  const auto bits = std::bit_cast<Key<T>>(value + T{0});  // The sum turns -0 into 0.
  // The bits of a negative real grow as it falls.
  return std::floating_point<T> && (bits & kSign) != 0 ? ~bits : bits ^ kSign;
}

// No two are equal, since the place breaks ties. So any way of sorting them is stable.
using Entry = std::pair<uint64_t, int64_t>;

// One stable pass for each byte of the key, from the lowest.
void radix_sort(std::vector<Entry>& entries, std::vector<Entry>& spare, size_t key_bytes) {
  spare.resize(entries.size());
  for (size_t shift = 0; shift < 8 * key_bytes; shift += 8) {
    const auto digit = [shift](const Entry& entry) { return entry.first >> shift & 0xFF; };
    size_t starts[256] = {};
    for (const Entry& entry : entries) ++starts[digit(entry)];
    if (starts[digit(entries[0])] == entries.size()) continue;
    std::exclusive_scan(std::begin(starts), std::end(starts), starts, size_t{0});
    for (const Entry& entry : entries) spare[starts[digit(entry)]++] = entry;
    entries.swap(spare);
  }
}

// Puts the entries that have these ranks in their positions.
void arrange(std::vector<Entry>& entries, std::vector<Entry>& spare, Ranks ranks,
             size_t key_bytes) {
  const auto first = entries.begin() + ranks.first;
  const auto last = first + ranks.count;
  if (ranks.first == 0 && ranks.count * 64 <= std::ssize(entries)) {
    std::partial_sort(first, last, entries.end());
  } else if (entries.size() >= kShortLine && ranks.count * 8 >= std::ssize(entries)) {
    radix_sort(entries, spare, key_bytes);
  } else {
    std::nth_element(entries.begin(), last, entries.end());
    if (ranks.first > 0) std::nth_element(entries.begin(), first, last);
    std::sort(first, last);
  }
}

template <class T>
void order(const Lines& lines, Ranks ranks, int64_t* places) {
  const Key<T> inversion = ranks.descending ? ~Key<T>{0} : 0;
  parallel_for(0, lines.outer, 1 + internal::GRAIN_SIZE / 16 / lines.length,
               [&](int64_t begin, int64_t end) {
                 std::vector<Entry> entries(static_cast<size_t>(lines.length));
                 std::vector<Entry> spare;
                 for (int64_t line = begin; line < end; ++line) {
                   const T* in = static_cast<const T*>(lines.data) + line * lines.length;
                   for (int64_t i = 0; i < lines.length; ++i)
                     entries[i] = {key_of(in[i]) ^ inversion, i};
                   arrange(entries, spare, ranks, sizeof(T));
                   for (int64_t i = 0; i < ranks.count; ++i)
                     places[line * ranks.count + i] = entries[ranks.first + i].second;
                 }
               });
}

template <class T>
void search(const Lines& sorted, const Lines& wanted, bool right, int64_t* places) {
  parallel_for(
      0, wanted.outer * wanted.length, internal::GRAIN_SIZE / 16, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const T* line = static_cast<const T*>(sorted.data) + i / wanted.length * sorted.length;
          const T value = static_cast<const T*>(wanted.data)[i];
          // These are negated so that NaN goes to the end.
          const auto is_passed = [&](T x) { return right ? !(x > value) : !(x >= value); };
          places[i] = std::partition_point(line, line + sorted.length, is_passed) - line;
        }
      });
}

}  // namespace

void order_kernel(const Lines& lines, Ranks ranks, int64_t* places) {
  if (ranks.count == 0) return;
  if (lines.dtype == kLong) return order<int64_t>(lines, ranks, places);
  (lines.dtype == kFloat ? order<float> : order<double>)(lines, ranks, places);
}

void search_kernel(const Lines& sorted, const Lines& wanted, bool right, int64_t* places) {
  if (sorted.dtype == kLong) return search<int64_t>(sorted, wanted, right, places);
  (sorted.dtype == kFloat ? search<float> : search<double>)(sorted, wanted, right, places);
}

}  // namespace at::native::cpu
