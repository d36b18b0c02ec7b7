#include <checks/Check.h>
#include <tiny/CachingAllocator.h>

namespace tiny {
namespace {

constexpr size_t kK = 1024, kSegment = 8 * kK;

// A device of 64 KiB. It lays its segments side by side, as a real one may.
struct SmallDevice : Allocator {
  void* allocate(size_t bytes) override {
    requests.push_back(bytes);
    char* start = memory.data();
    for (const auto& [address, size] : segments) {
      if (start + bytes <= address) break;
      start = address + size;
    }
    if (start + bytes > memory.data() + memory.size()) return nullptr;
    segments[start] = bytes;
    return start;
  }
  void free(void* address) override {
    expect("whether the device got back an address that it gave out",
           segments.erase(static_cast<char*>(address)) == 1, true,
           "Only a whole segment can go back, and only once.");
  }

  std::vector<char> memory = std::vector<char>(64 * kK);
  std::map<char*, size_t> segments;
  std::vector<size_t> requests;
};

struct Bench {
  // Where the block starts in the device, or -1.
  int64_t allocate(size_t bytes) {
    char* address = static_cast<char*>(cache.allocate(bytes));
    return address == nullptr ? -1 : address - device.memory.data();
  }
  void free(int64_t place) { cache.free(device.memory.data() + place); }

  SmallDevice device;
  CachingAllocator cache{device, kSegment};
};

void segments() {
  Bench bench;
  const int64_t large = bench.allocate(10'000);
  expect("the device's requests after allocate(10000)", bench.device.requests, {10'240},
         "Round up to a multiple of 512.");
  expect("allocated()", bench.cache.allocated(), 10'240,
         "Put a block that is not free in blocks_.");
  bench.free(large);
  expect("allocated() after the free", bench.cache.allocated(), 0, "Mark the block as free.");
  expect("reserved() after the free", bench.cache.reserved(), 10'240,
         "Keep it. That is the cache.");
  Bench other;
  other.allocate(1);
  expect("the device's requests after allocate(1)", other.device.requests, {kSegment},
         "Never ask the device for less than segment_bytes_.");
}

void reuse() {
  Bench bench;
  const int64_t a = bench.allocate(20 * kK), b = bench.allocate(10 * kK);
  const int64_t c = bench.allocate(8 * kK), d = bench.allocate(12 * kK);
  for (const int64_t place : {a, b, c, d}) bench.free(place);
  const int64_t got = bench.allocate(10 * kK);
  expect("where 10 KiB go, when blocks of 20, 10, 8 and 12 are free", got, b,
         got == a ? "That is the first fit. Take the smallest that is large enough."
                  : "Look through blocks_ before you ask the device.");
  expect("where 10 KiB more go", bench.allocate(10 * kK), d, "Mark a block when you reuse it.");
}

void splitting() {
  Bench bench;
  bench.allocate(1000);
  expect("allocated() after allocate(1000)", bench.cache.allocated(), 1024,
         "Shrink the block to the rounded request.");
  expect("reserved()", bench.cache.reserved(), kSegment, "The rest becomes a free block.");
  expect("where allocate(0) goes", bench.allocate(0), 1024,
         "The rest starts where the block ends.");
  expect("where the next goes", bench.allocate(kSegment - 1536), 1536, "Even 0 takes a granule.");
  expect("where one goes when the segment is full", bench.allocate(1), int64_t{kSegment},
         "An exact fit leaves no rest, not even one of 0 bytes.");
}

void merging() {
  Bench bench;
  const int64_t a = bench.allocate(2 * kK), b = bench.allocate(2 * kK), c = bench.allocate(4 * kK);
  for (const int64_t place : {a, c, b}) bench.free(place);
  expect("where 8 KiB go, after blocks of 2, 2 and 4 were freed, the middle last",
         bench.allocate(8 * kK), a, "Merge with the block after, and with the block before.");
  const int64_t next = bench.allocate(8 * kK);
  bench.free(a);
  bench.free(next);
  expect("where 16 KiB go, when two segments of 8 are free side by side", bench.allocate(16 * kK),
         int64_t{16 * kK}, "Blocks of two segments must not merge: each goes back on its own.");
}

void emptying() {
  Bench bench;
  const int64_t a = bench.allocate(4 * kK);
  bench.allocate(kK);
  bench.free(bench.allocate(10 * kK));
  bench.free(a);
  bench.cache.empty_cache();
  expect("the segments left, when one is wholly free and one has a block in use",
         bench.device.segments.size(), 1,
         "A segment is wholly free if its first block is free, and is also its last.");
  expect("reserved()", bench.cache.reserved(), kSegment, "Erase the block that went back.");
}

void running_out() {
  Bench bench;
  bench.free(bench.allocate(40 * kK));
  expect("where 50 KiB go, on a device of 64 with 40 cached", bench.allocate(50 * kK), 0,
         "When the device refuses, call empty_cache() and ask again.");
  expect("where 20 KiB more go (-1 is nullptr)", bench.allocate(20 * kK), -1, "There is no room.");
  expect("reserved() after that", bench.cache.reserved(), 50 * kK, "A failure adds no block.");

  // Then any sequence at all must hand out no byte twice, and lose none.
  Bench busy;
  std::mt19937 random;
  std::map<int64_t, int64_t> held;
  for (int turn = 0; turn < 2000; ++turn) {
    const int64_t bytes = 1 + random() % 12'000;
    if (random() % 2 == 0 && !held.empty()) {
      busy.free(held.extract(std::next(held.begin(), random() % held.size())).key());
    } else if (const int64_t place = busy.allocate(bytes); place >= 0) {
      for (const auto& [other, size] : held) {
        if (place + bytes <= other || other + size <= place) continue;
        fail(str("turn ", turn, " of a random sequence"), "blocks that do not overlap",
             str(bytes, " bytes at ", place, ", and ", size, " at ", other),
             "A split or a merge left a block with the wrong size.");
      }
      held[place] = bytes;
    }
  }
  for (const auto& [place, size] : held) busy.free(place);
  busy.cache.empty_cache();
  expect("the segments left after a random sequence, all freed", busy.device.segments.size(), 0,
         "Some free neighbours were not merged.");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"segments", segments},
                    {"the best fit", reuse},
                    {"splitting", splitting},
                    {"merging", merging},
                    {"empty_cache", emptying},
                    {"out of memory", running_out}});
}
