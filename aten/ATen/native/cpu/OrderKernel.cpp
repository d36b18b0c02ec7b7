// Sorting, selection and binary search. Threads share the lines.
//
// Each element becomes an unsigned key whose order is the one wanted. NaN and the direction are
// then dealt with once, and a long line can be sorted by its keys' digits with no comparisons.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>

#include <bit>
#include <numeric>

namespace at::native::cpu {
namespace {

constexpr size_t kShortLine = 128;  // Below this, counting digits costs more than comparing.

template <class T>
using Key =
    std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

// That of every NaN.
template <class T>
constexpr Key<T> kLastKey = std::numeric_limits<Key<T>>::max();

template <class T>
Key<T> key_of(T value) {
  constexpr Key<T> kSign = Key<T>{1} << (8 * sizeof(T) - 1);
  const auto bits = std::bit_cast<Key<T>>(value);
  if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? bits ^ kSign : bits;
  } else {
    // A real is a sign and a magnitude. Counting from the middle makes -0 and 0 equal.
    const Key<T> magnitude = bits & ~kSign;
    if (magnitude > std::bit_cast<Key<T>>(std::numeric_limits<T>::infinity())) return kLastKey<T>;
    // Signs are random, and a branch on them would be mispredicted. This negates without one.
    const Key<T> negative = -(bits >> (8 * sizeof(T) - 1));
    return kSign + ((magnitude ^ negative) - negative);
  }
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

// Puts the entries that have the wanted ranks in their positions.
void arrange(std::vector<Entry>& entries, std::vector<Entry>& spare, const OrderProblem& ranks,
             size_t key_bytes) {
  const auto first = entries.begin() + ranks.first;
  const auto last = first + ranks.count;
  if (ranks.first == 0 && ranks.count * 64 <= std::ssize(entries)) {
    // A few from the front, as `topk` wants: keep a heap of them.
    std::partial_sort(first, last, entries.end());
  } else if (entries.size() >= kShortLine && ranks.count * 8 >= std::ssize(entries)) {
    // Much of a long line.
    radix_sort(entries, spare, key_bytes);
  } else {
    // Select the run, and sort only that.
    std::nth_element(entries.begin(), last, entries.end());
    if (ranks.first > 0) std::nth_element(entries.begin(), first, last);
    std::sort(first, last);
  }
}

// `starts` has the start of the line in each operand.
template <class T>
void order_line(const OrderProblem& p, const std::array<char*, 3>& starts,
                std::vector<Entry>& entries, std::vector<Entry>& spare) {
  const auto [values, places, input] = starts;
  const auto [value_step, place_step, input_step] = std::array{p.steps[0], p.steps[1], p.steps[2]};
  const auto element = [line = input, step = input_step](int64_t i) {
    return *reinterpret_cast<const T*>(line + i * step);
  };

  const uint64_t inversion = p.descending ? kLastKey<T> : 0;
  Entry* all = entries.data();
  for (int64_t i = 0, length = p.length; i < length; ++i)
    all[i] = {key_of(element(i)) ^ inversion, i};

  const auto nan = p.nan_wins ? std::ranges::find(entries, kLastKey<T> ^ inversion, &Entry::first)
                              : entries.end();
  const bool picks_nan = nan != entries.end();
  if (!picks_nan) arrange(entries, spare, p, sizeof(T));
  const Entry* picked = picks_nan ? &*nan : &entries[p.first];
  for (int64_t i = 0, count = p.count; i < count; ++i) {
    *reinterpret_cast<T*>(values + i * value_step) = element(picked[i].second);
    *reinterpret_cast<int64_t*>(places + i * place_step) = picked[i].second;
  }
}

template <class T>
void search(const SearchProblem& p, int64_t begin, int64_t end) {
  using Wide = functors::Combined<T>;
  const bool right = p.right;
  for (int64_t i = begin; i < end; ++i) {
    const T* line = static_cast<const T*>(p.sorted) + i / p.count * p.length;
    const auto value = convert<Wide>(static_cast<const T*>(p.wanted)[i]);
    // These are negated so that NaN goes to the end.
    const auto is_passed = [&](T x) {
      return right ? !(convert<Wide>(x) > value) : !(convert<Wide>(x) >= value);
    };
    const int64_t place = std::partition_point(line, line + p.length, is_passed) - line;
    if (p.place_dtype == kLong) {
      static_cast<int64_t*>(p.places)[i] = place;
    } else {
      static_cast<int32_t*>(p.places)[i] = static_cast<int32_t>(place);
    }
  }
}

}  // namespace

void order_kernel(const OrderProblem& p) {
  if (p.count == 0) return;
  const auto order = c10::impl::visit_dtype(p.lines.operands[OrderProblem::kInput].dtype,
                                            []<class T>() { return &order_line<T>; });
  const int64_t grain = 1 + internal::GRAIN_SIZE / 16 / p.length;
  parallel_for(0, p.lines.numel(), grain, [&](int64_t begin, int64_t end) {
    std::vector<Entry> entries(static_cast<size_t>(p.length));
    std::vector<Entry> spare;
    p.lines.for_each_row(begin, end, [&](char** data, const int64_t* strides, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        order(p, {data[0] + i * strides[0], data[1] + i * strides[1], data[2] + i * strides[2]},
              entries, spare);
      }
    });
  });
}

void search_kernel(const SearchProblem& p) {
  const auto run = c10::impl::visit_dtype(p.dtype, []<class T>() { return &search<T>; });
  parallel_for(0, p.lines * p.count, internal::GRAIN_SIZE / 16,
               [&](int64_t begin, int64_t end) { run(p, begin, end); });
}

}  // namespace at::native::cpu
