// Sorting, selection and binary search. Threads share the lines, or the passes over a long one.
//
// Each element becomes an unsigned key whose order is the one wanted. NaN and the direction are
// then dealt with once, and a long line can be sorted by its keys' digits with no comparisons.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/Scratch.h>

#include <algorithm>
#include <bit>
#include <span>

namespace at::native::cpu {
namespace {

constexpr int64_t kShortLine = 64;  // Below this, counting digits costs more than comparing.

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

// An entry is one integer, with a key in its upper half and a place in its lower. No two are equal,
// since the place breaks ties. So any way of sorting them is stable.
__extension__ using WideEntry = unsigned __int128;

template <class Entry>
constexpr int kPlaceBits = 4 * sizeof(Entry);

using Counts = std::array<int64_t, 256>;

// How many parts of a line of this length are worth a thread each.
int64_t parts_of(int64_t length) {
  if (length < internal::GRAIN_SIZE || in_parallel_region()) return 1;
  return std::min<int64_t>(get_num_threads(), 2 * length / internal::GRAIN_SIZE);
}

// One stable pass for each byte of the key, from the lowest. Each part of the line counts its own
// digits, and writes them after those of the parts before it. Returns where the result lies.
template <class Entry>
Entry* radix_sort(Entry* entries, Entry* spare, int64_t length, int key_bytes) {
  const int64_t parts = parts_of(length);
  SmallVector<Counts, 1> counts(parts);
  const auto for_each_part = [&](auto body) {
    parallel_for(0, parts, 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        body(counts[i],
             std::span(entries + length * i / parts, entries + length * (i + 1) / parts));
    });
  };
  for (int shift = 0; shift < 8 * key_bytes; shift += 8) {
    const auto digit = [shift](Entry entry) {
      return static_cast<uint8_t>(static_cast<uint64_t>(entry >> kPlaceBits<Entry>) >> shift);
    };
    for_each_part([digit](Counts& own, std::span<Entry> part) {
      own.fill(0);
      for (const Entry entry : part) ++own[digit(entry)];
    });
    int64_t like_first = 0;
    for (const Counts& own : counts) like_first += own[digit(entries[0])];
    if (like_first == length) continue;

    for (int64_t value = 0, start = 0; value < 256; ++value) {
      for (Counts& own : counts) start += std::exchange(own[value], start);
    }
    for_each_part([digit, spare](Counts& starts, std::span<Entry> part) {
      for (const Entry entry : part) spare[starts[digit(entry)]++] = entry;
    });
    std::swap(entries, spare);
  }
  return entries;
}

// Radix selection. Counts the entries into 256 bins, and keeps only the bins that hold the `count`
// ranks from `first`, for as long as that discards much. Updates `first`, and returns what is left.
template <class Entry>
int64_t narrow_down(Entry* entries, int64_t length, int64_t& first, int64_t count) {
  while (length >= kShortLine && length >= 4 * count) {
    Entry low = entries[0];
    Entry high = low;
    for (const Entry entry : std::span(entries, length)) {
      low = std::min(low, entry);
      high = std::max(high, entry);
    }
    int shift = 0;
    while ((high - low) >> shift > 255) ++shift;
    Counts bins = {};
    for (const Entry entry : std::span(entries, length)) ++bins[(entry - low) >> shift];

    size_t lowest = 0;
    for (; bins[lowest] <= first; ++lowest) first -= bins[lowest];
    size_t highest = lowest;
    for (int64_t held = bins[lowest]; held < first + count; held += bins[highest]) ++highest;
    int64_t kept = 0;
    for (const Entry entry : std::span(entries, length)) {
      entries[kept] = entry;
      kept += static_cast<size_t>((entry - low) >> shift) - lowest <= highest - lowest ? 1 : 0;
    }
    if (highest != lowest && 4 * kept > 3 * length) return kept;
    length = kept;
  }
  return length;
}

// Returns the `count` entries from the rank `first`, in order. They come in the order of places.
template <class Entry>
const Entry* arrange(Entry* entries, Entry* spare, int64_t length, int64_t first, int64_t count,
                     int key_bytes) {
  length = narrow_down(entries, length, first, count);
  if (length >= kShortLine) return radix_sort(entries, spare, length, key_bytes) + first;
  std::sort(entries, entries + length);
  return entries + first;
}

// One line of the input.
template <class T, class Entry>
struct Line {
  T element(int64_t i) const { return *reinterpret_cast<const T*>(data + i * step); }
  Key<T> key(int64_t i) const { return key_of(element(i)) ^ inversion; }
  Entry entry(int64_t i) const {
    return Entry{key(i)} << kPlaceBits<Entry> | static_cast<uint64_t>(i);
  }

  // A short path for a few from the front, as `topk` wants. Once as many have been seen, an element
  // is of use only if it beats the last of them, and most blocks have none that does.
  const Entry* find_least(Entry* entries, int64_t length, int64_t count) const {
    constexpr int64_t kBlock = 32;
    int64_t kept = 0;
    Entry bound = ~Entry{0};
    for (int64_t begin = 0; begin < length; begin += kBlock) {
      const int64_t end = std::min(length, begin + kBlock);
      if (step == sizeof(T) && end - begin == kBlock) {
        const Line block{data + begin * step, sizeof(T), inversion};
        const auto most = static_cast<Key<T>>(bound >> kPlaceBits<Entry>);
        Key<T> beats = 0;
#pragma omp simd reduction(| : beats)
        for (int64_t i = 0; i < kBlock; ++i) beats |= block.key(i) < most ? 1 : 0;
        if (beats == 0 && kept >= count) continue;
      }
      for (int64_t i = begin; i < end; ++i) {
        entries[kept] = entry(i);
        kept += entries[kept] <= bound ? 1 : 0;
      }
      if (kept < 2 * count) continue;
      std::nth_element(entries, entries + count - 1, entries + kept);
      bound = entries[count - 1];
      kept = count;
    }
    std::partial_sort(entries, entries + count, entries + kept);
    return entries;
  }

  const char* data;
  int64_t step;
  Key<T> inversion;
};

// `starts` has the start of the line in each operand, and `room` has room for it twice.
template <class T, class Entry>
void order_line(const OrderProblem& p, const std::array<char*, 3>& starts, void* room) {
  const Line<T, Entry> line{starts[OrderProblem::kInput], p.steps[OrderProblem::kInput],
                            p.descending ? kLastKey<T> : Key<T>{0}};
  auto* entries = static_cast<Entry*>(room);
  const int64_t length = p.length;
  int64_t nan = p.nan_wins ? 0 : length;
  while (nan < length && key_of(line.element(nan)) != kLastKey<T>) ++nan;

  const Entry* picked = entries;
  if (nan < length) {
    entries[0] = line.entry(nan);
  } else if (p.first == 0 && p.count * 32 <= length) {
    picked = line.find_least(entries, length, p.count);
  } else {
    parallel_for(0, length, internal::GRAIN_SIZE, [line, entries](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) entries[i] = line.entry(i);
    });
    picked = arrange(entries, entries + length, length, p.first, p.count, sizeof(T));
  }

  parallel_for(0, p.count, internal::GRAIN_SIZE, [&, line, picked](int64_t begin, int64_t end) {
    const auto [values, value_step] = std::pair(starts[0], p.steps[0]);
    const auto [places, place_step] = std::pair(starts[1], p.steps[1]);
    for (int64_t i = begin; i < end; ++i) {
      const auto place = static_cast<int64_t>(picked[i] << kPlaceBits<Entry> >> kPlaceBits<Entry>);
      *reinterpret_cast<T*>(values + i * value_step) = line.element(place);
      *reinterpret_cast<int64_t*>(places + i * place_step) = place;
    }
  });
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
    // A binary search by masks, since the processor could not guess which way each step goes.
    int64_t place = 0;
    for (int64_t left = p.length; left > 0;) {
      const int64_t passed = -int64_t{is_passed(line[place + left / 2])};
      place += (left / 2 + 1) & passed;
      left = (left + passed) / 2;
    }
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
  const ScalarType dtype = p.lines.operands[OrderProblem::kInput].dtype;
  const bool is_wide = elementSize(dtype) > 4 || p.length > UINT32_MAX;
  const auto order = c10::impl::visit_dtype(dtype, [&]<class T>() {
    if constexpr (sizeof(T) <= 4) {
      if (!is_wide) return &order_line<T, uint64_t>;
    }
    return &order_line<T, WideEntry>;
  });
  // A few long lines that are to be sorted take their turns, and threads share each.
  const int64_t lines = p.lines.numel();
  const bool shares_lines = 2 * lines <= parts_of(p.length) && 4 * p.count > p.length;
  const int64_t grain = shares_lines ? lines : 1 + internal::GRAIN_SIZE / 16 / p.length;
  parallel_for(0, lines, grain, [&](int64_t begin, int64_t end) {
    const Scratch<uint64_t> room((is_wide ? 4 : 2) * p.length);
    p.lines.for_each_row(begin, end, [&](char** data, const int64_t* strides, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        order(p, {data[0] + i * strides[0], data[1] + i * strides[1], data[2] + i * strides[2]},
              room.data());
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
