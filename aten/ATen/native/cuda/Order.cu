// Sorting and binary search.
//
// Each element becomes an unsigned key that has the same order, so one radix sort serves every
// dtype and both directions. The number of its line goes in the bits above, so one sort also serves
// all the lines. Short lines are ranked within a block instead. Selecting a few elements costs as
// much as sorting them all.
//
// In PyTorch: Sort.cu and TensorTopK.cu, in ATen/native/cuda.
#include <ATen/native/cuda/Cub.h>
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/AnyElements.cuh>
#include <ATen/native/cuda/Indexer.cuh>
#include <ATen/native/cuda/Units.cuh>
#include <cstring>

namespace at::native::cuda {
namespace {

// How many elements at the start of `[0, count)` satisfy `holds`. No later one does.
template <class Predicate>
__device__ int64_t count_leading(int64_t count, const Predicate& holds) {
  int64_t low = 0;
  while (low < count) {
    const int64_t middle = low + (count - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// The bits of infinity, above which lie those of the NaNs. An integer has none.
uint64_t infinity_of(ScalarType dtype) {
  if (isIntegralType(dtype, /*includeBool=*/true)) return 0;
  uint64_t bits = 0;
  visit_among<float, double, Half, BFloat16>(dtype, [&]<class S>() {
    const auto infinity = static_cast<S>(std::numeric_limits<float>::infinity());
    std::memcpy(&bits, &infinity, sizeof(S));
  });
  return bits;
}

// Some of the lines of a problem. Their elements are numbered from 0, one line after another.
struct SortedLines {
  explicit SortedLines(const OrderProblem& p)
      : lines(p.lines.shape),
        input(p.lines.operands[OrderProblem::kInput].data),
        step(p.steps[OrderProblem::kInput]),
        length(p.length),
        descending(p.descending) {
    for (int k = 0; k < 3; ++k) lines.set_strides(k, p.lines.operands[k].strides);
    const ScalarType dtype = p.lines.operands[OrderProblem::kInput].dtype;
    bytes = static_cast<int>(elementSize(dtype));
    sign = uint64_t{1} << (8 * bytes - 1);
    infinity = infinity_of(dtype);
    is_signed = dtype == kChar || dtype == kShort || dtype == kInt || dtype == kLong;
  }

  __device__ const char* address(int64_t line, int64_t place) const {
    return input + lines(first_line + line).of[OrderProblem::kInput] + place * step;
  }
  __device__ uint64_t bits_at(const char* element) const {
    switch (bytes) {
      case 1: return *reinterpret_cast<const uint8_t*>(element);
      case 2: return *reinterpret_cast<const uint16_t*>(element);
      case 4: return *reinterpret_cast<const uint32_t*>(element);
      default: return *reinterpret_cast<const uint64_t*>(element);
    }
  }
  __device__ bool is_nan(uint64_t bits) const { return infinity != 0 && (bits & ~sign) > infinity; }

  __device__ uint64_t key_of(uint64_t bits) const {
    const uint64_t all = sign | (sign - 1);
    uint64_t key = is_signed ? bits ^ sign : bits;
    if (infinity != 0) {
      // A real is a sign and a magnitude. The two zeros get one key, and every NaN gets the last.
      const uint64_t magnitude = bits & ~sign;
      key = is_nan(bits) ? all : (bits == magnitude ? sign + magnitude : sign - magnitude);
    }
    return descending ? all - key : key;
  }

  Indexer<3> lines;
  const char* input;
  int64_t step;
  Divisor length;
  bool descending;
  int bytes;
  uint64_t sign;
  uint64_t infinity;
  bool is_signed;  // Of an integer.
  int64_t first_line = 0;
  int64_t count = 0;  // Of lines.
};

// A line has `room` threads, a power of two. An element's rank is how many others go before it.
__global__ void rank_kernel(const __grid_constant__ SortedLines p, int room, uint32_t* numbers) {
  __shared__ uint64_t keys[kBlockSize];
  const auto length = static_cast<int>(p.length.value);
  const int place = static_cast<int>(threadIdx.x) & (room - 1);
  const uint64_t* rivals = keys + threadIdx.x - place;
  for (const int64_t block : block_indices(divide_up(p.count * room, kBlockSize))) {
    const int64_t line = block * (kBlockSize / room) + threadIdx.x / room;
    const bool has_element = line < p.count && place < length;
    const uint64_t key = has_element ? p.key_of(p.bits_at(p.address(line, place))) : 0;
    keys[threadIdx.x] = key;
    __syncthreads();
    if (has_element) {
      int rank = 0;
      for (int i = 0; i < length; ++i) rank += (i < place ? rivals[i] <= key : rivals[i] < key);
      numbers[line * length + rank] = static_cast<uint32_t>(line * length + place);
    }
    __syncthreads();
  }
}

__global__ void keys_kernel(const __grid_constant__ SortedLines p, Pairs pairs) {
  for (const int64_t number : grid_indices(p.count * p.length.value)) {
    int64_t line = number;
    const int64_t place = p.length.take_from(line);
    const uint64_t above = p.bytes < 8 ? static_cast<uint64_t>(line) << (8 * p.bytes) : 0;
    pairs.keys[number] = above | p.key_of(p.bits_at(p.address(line, place)));
    pairs.numbers[number] = static_cast<uint32_t>(number);
  }
}

__global__ void line_keys_kernel(Pairs pairs, Divisor length, int64_t count) {
  for (const int64_t i : grid_indices(count)) pairs.keys[i] = length.quotient(pairs.numbers[i]);
}

struct WantedRanks {
  char* values;
  int64_t value_step;
  char* places;
  int64_t place_step;
  int64_t first;
  Divisor count;
  bool nan_wins;
};

// Copies out the wanted ranks. `numbers` has those of the elements of each line, in order.
__global__ void ranks_kernel(const __grid_constant__ SortedLines p, WantedRanks wanted,
                             const uint32_t* numbers) {
  for (int64_t line : grid_indices(p.count * wanted.count.value)) {
    const int64_t i = wanted.count.take_from(line);
    const Offsets<3> starts = p.lines(p.first_line + line);
    const int64_t first = line * p.length.value;
    const auto element_at = [&](int64_t rank) {
      return p.input + starts.of[OrderProblem::kInput] + (numbers[first + rank] - first) * p.step;
    };
    int64_t rank = wanted.first + i;
    if (wanted.nan_wins) {
      const int64_t others = count_leading(
          p.length.value, [&](int64_t at) { return !p.is_nan(p.bits_at(element_at(at))); });
      if (others < p.length.value) rank = others;
    }
    move_unit(wanted.values + starts.of[OrderProblem::kValues] + i * wanted.value_step,
              element_at(rank), p.bytes);
    char* place = wanted.places + starts.of[OrderProblem::kPlaces] + i * wanted.place_step;
    *reinterpret_cast<int64_t*>(place) = numbers[first + rank] - first;
  }
}

void sort_lines(const SortedLines& p, const WantedRanks& wanted) {
  const int64_t count = p.count * p.length.value;
  const auto copy_out = [&](const uint32_t* numbers) {
    launch_threads("ranks", ranks_kernel, p.count * wanted.count.value, p, wanted, numbers);
  };
  if (p.length.value <= kBlockSize) {
    const auto room = static_cast<int>(std::bit_ceil(static_cast<unsigned>(p.length.value)));
    const Scratch numbers(count * sizeof(uint32_t));
    launch_threads("rank", rank_kernel, p.count * room, p, room, numbers.get<uint32_t>());
    return copy_out(numbers.get<uint32_t>());
  }

  PairSorter sorter(count);
  const int line_bits = std::bit_width(static_cast<uint64_t>(p.count - 1));
  launch_threads("keys", keys_kernel, count, p, sorter.pairs());
  sorter.sort(0, std::min(64, 8 * p.bytes + line_bits));
  if (p.bytes == 8 && line_bits > 0) {
    // There was no room for the line. The sort is stable, so a second one brings each together.
    launch_threads("line keys", line_keys_kernel, count, sorter.pairs(), p.length, count);
    sorter.sort(0, line_bits);
  }
  copy_out(sorter.pairs().numbers);
}

// It reads any dtype, and compares in Float, Double or Long, whichever holds that exactly.
template <class Wide>
__global__ void search_kernel(SearchProblem p, int64_t width) {
  for (const int64_t i : grid_indices(p.lines * p.count)) {
    const char* line = static_cast<const char*>(p.sorted) + i / p.count * p.length * width;
    const Wide value = read_as<Wide>(static_cast<const char*>(p.wanted) + i * width, p.dtype);
    // These are negated so that NaN goes to the end.
    const int64_t place = count_leading(p.length, [&](int64_t at) {
      const Wide x = read_as<Wide>(line + at * width, p.dtype);
      return p.right ? !(x > value) : !(x >= value);
    });
    if (p.place_dtype == kLong) {
      static_cast<int64_t*>(p.places)[i] = place;
    } else {
      static_cast<int32_t*>(p.places)[i] = static_cast<int32_t>(place);
    }
  }
}

}  // namespace

void order(const OrderProblem& p) {
  if (p.count == 0 || p.lines.numel() == 0) return;
  const WantedRanks wanted{p.lines.operands[OrderProblem::kValues].data,
                           p.steps[OrderProblem::kValues],
                           p.lines.operands[OrderProblem::kPlaces].data,
                           p.steps[OrderProblem::kPlaces],
                           p.first,
                           p.count,
                           p.nan_wins};
  // An element's number has 32 bits, so very many lines go a batch at a time.
  const int64_t batch = std::max<int64_t>(1, INT32_MAX / p.length);
  for (SortedLines some(p); some.first_line < p.lines.numel(); some.first_line += batch) {
    some.count = std::min(batch, p.lines.numel() - some.first_line);
    sort_lines(some, wanted);
  }
}

void search(const SearchProblem& p) {
  visit_among<float, double, int64_t>(sum_dtype(p.dtype), [&]<class Wide>() {
    launch_threads("search", search_kernel<Wide>, p.lines * p.count, p,
                   static_cast<int64_t>(elementSize(p.dtype)));
  });
}

}  // namespace at::native::cuda
