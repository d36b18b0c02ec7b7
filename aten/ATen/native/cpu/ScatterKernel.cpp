// Groups a scatter's updates by their destination, and folds each group in a wide type. See
// Note [Scatters round once].
//
// An update is a whole row if the row has one offset, as in the gradient of an embedding, and else
// one element. A counting sort does the grouping, so each group keeps its order.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/ScatterKernel.h>
#include <ATen/native/cpu/Scratch.h>
#include <absl/container/flat_hash_map.h>

#include <array>
#include <numeric>
#include <span>

namespace at::native::cpu {
namespace {

bool updates_rows(const impl::LoopPlan& plan) {
  return plan.operands[2].strides[0] == 0 && plan.operands[0].strides[0] != 0;
}

// Shows `visit` where each update goes, and where it comes from.
template <class Visit>
void for_each_update(const impl::LoopPlan& plan, Visit visit) {
  const bool by_rows = updates_rows(plan);
  plan.for_each_row(0, plan.numel(), [&](char** data, const int64_t* strides, int64_t count) {
    // These are held by value, so that no store can be thought to change them.
    const auto [to, from, offsets] = std::array{data[0], data[1], data[2]};
    const auto [to_step, from_step, offset_step] = std::array{strides[0], strides[1], strides[2]};
    for (int64_t i = 0, updates = by_rows ? 1 : count; i < updates; ++i) {
      const int64_t offset = *reinterpret_cast<const int64_t*>(offsets + i * offset_step);
      visit(to + i * to_step + offset, from + i * from_step);
    }
  });
}

// Rows lie a power of two apart, so an address's own low bits would not tell them apart.
struct AddressHash {
  size_t operator()(const char* address) const {
    const uint64_t mixed = reinterpret_cast<uintptr_t>(address) * 0x9E3779B97F4A7C15;
    return mixed ^ (mixed >> 32);
  }
};

struct Groups {
  explicit Groups(const impl::LoopPlan& plan);

  int64_t width;                     // The elements in an update.
  std::vector<char*> destinations;   // One for each group.
  std::vector<int64_t> bounds{0};    // Group `g` has the sources from bounds[g] to bounds[g + 1].
  std::vector<const char*> sources;  // One for each update.
};

Groups::Groups(const impl::LoopPlan& plan)
    : width(updates_rows(plan) ? plan.shape[0] : 1), sources(plan.numel() / width) {
  // Number the destinations from 1, and count the updates of each.
  std::vector<int64_t> numbers(sources.size());
  absl::flat_hash_map<char*, int64_t, AddressHash> number_of;
  for_each_update(plan, [&, next = numbers.data()](char* to, const char*) mutable {
    int64_t& number = number_of[to];
    if (number == 0) {
      destinations.push_back(to);
      bounds.push_back(0);
      number = std::ssize(destinations);
    }
    ++bounds[number];
    *next++ = number;
  });

  // Each count becomes the start of its group, and has grown to its end once the group is filled.
  std::exclusive_scan(bounds.begin(), bounds.end(), bounds.begin(), int64_t{0});
  for_each_update(plan, [&, next = numbers.data()](const char*, const char* from) mutable {
    sources[bounds[*next++]++] = from;
  });
}

template <class T>
class Folder {
 public:
  using Wide = functors::Combined<T>;

  Folder(Indexed access, const impl::LoopPlan& plan, const IndexedOptions& options)
      : access_(access),
        counts_self_(options.counts_self),
        alpha_(options.alpha_for<T>()),
        to_step_(plan.operands[0].strides[0] / static_cast<int64_t>(sizeof(T))),
        from_step_(plan.operands[1].strides[0] / static_cast<int64_t>(sizeof(T))) {}

  void fold_elements(T* to, ArrayRef<const char*> sources) const {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
    auto total = static_cast<Wide>(*to);
    for (const char* source : sources) total = combined(total, *reinterpret_cast<const T*>(source));
    *to = finished(total, std::ssize(sources));
  }

  // The totals of a part of the row stay in the cache while every source is combined into them.
  void fold_rows(T* to, ArrayRef<const char*> sources, int64_t width) const {
    constexpr int64_t kTile = 1024;
    Wide totals[kTile];
    for (int64_t first = 0; first < width; first += kTile, to += kTile * to_step_) {
      const int64_t count = std::min(kTile, width - first);
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
      for (int64_t i = 0; i < count; ++i) totals[i] = static_cast<Wide>(to[i * to_step_]);
      for (const char* source : sources) {
        const T* from = reinterpret_cast<const T*>(source) + first * from_step_;
        for (int64_t i = 0; i < count; ++i) totals[i] = combined(totals[i], from[i * from_step_]);
      }
      for (int64_t i = 0; i < count; ++i)
        to[i * to_step_] = finished(totals[i], std::ssize(sources));
    }
  }

  // A short path for single elements that all go into a `span` of few: a total for each element
  // there takes no more memory than the groups would, and needs no sorting.
  void fold_span(const impl::LoopPlan& plan, std::span<T> span) const {
    struct Slot {
      Wide total;
      int64_t count;
    };
    std::vector<Slot> slots(span.size());
    // Whether an element is met for the first time is too random for a branch. Each update writes
    // its element at the end of the list of those met, and only a first one makes that longer.
    const Scratch<int64_t> met(std::ssize(span) + 1);
    int64_t* end = met.data();
    for_each_update(
        plan, [*this, &end, first = span.data(), all = slots.data()](char* to, const char* from) {
          const int64_t i = reinterpret_cast<T*>(to) - first;
          const bool is_first = all[i].count++ == 0;
          *end = i;
          end += is_first;
          const Wide before[] = {all[i].total, static_cast<Wide>(first[i])};
          all[i].total = combined(before[is_first], *reinterpret_cast<const T*>(from));
        });
    for (const int64_t i : std::span(met.data(), end))
      span[i] = finished(slots[i].total, slots[i].count);
  }

 private:
  Wide combined(Wide total, T element) const {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
    const auto value = static_cast<Wide>(element);
    return access_ == Indexed::Multiply ? total * value : total + alpha_ * value;
  }
  T finished(Wide total, int64_t count) const {
    if (access_ != Indexed::Mean) return static_cast<T>(total);
    return static_cast<T>(functors::mean_of(total, count + (counts_self_ ? 1 : 0)));
  }

  Indexed access_;
  bool counts_self_;
  Wide alpha_;
  int64_t to_step_;
  int64_t from_step_;
};

// The bytes from the lowest destination of a plan to the end of its highest.
std::span<char> span_of(const impl::LoopPlan& plan) {
  char* lowest = nullptr;
  char* highest = nullptr;
  plan.for_each_row(0, plan.numel(), [&](char** data, const int64_t* strides, int64_t count) {
    int64_t low = INT64_MAX;
    int64_t high = 0;
    for (int64_t i = 0; i < count; ++i) {
      const int64_t at =
          i * strides[0] + *reinterpret_cast<const int64_t*>(data[2] + i * strides[2]);
      low = std::min(low, at);
      high = std::max(high, at);
    }
    highest = lowest == nullptr ? data[0] + high : std::max(highest, data[0] + high);
    lowest = lowest == nullptr ? data[0] + low : std::min(lowest, data[0] + low);
  });
  return {lowest, highest + elementSize(plan.operands[0].dtype)};
}

// Takes the short path, and returns whether that applies.
bool fold_in_span(Indexed access, const impl::LoopPlan& plan, const IndexedOptions& options) {
  if (updates_rows(plan)) return false;
  const std::span<char> bytes = span_of(plan);
  return c10::impl::visit_dtype(plan.operands[0].dtype, [&]<class T>() {
    const std::span<T> span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T));
    if (std::ssize(span) > 4 * plan.numel()) return false;
    Folder<T>(access, plan, options).fold_span(plan, span);
    return true;
  });
}

}  // namespace

void scatter_in_groups(Indexed access, const impl::LoopPlan& plan, const IndexedOptions& options) {
  if (plan.numel() == 0 || fold_in_span(access, plan, options)) return;
  const Groups groups(plan);
  const int64_t count = std::ssize(groups.destinations);
  const int64_t grain = 1 + internal::GRAIN_SIZE / (plan.numel() / count);
  parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
    c10::impl::visit_dtype(plan.operands[0].dtype, [&]<class T>() {
      const Folder<T> folder(access, plan, options);
      for (int64_t g = begin; g < end; ++g) {
        T* to = reinterpret_cast<T*>(groups.destinations[g]);
        const ArrayRef<const char*> sources(groups.sources.data() + groups.bounds[g],
                                            groups.bounds[g + 1] - groups.bounds[g]);
        groups.width == 1 ? folder.fold_elements(to, sources)
                          : folder.fold_rows(to, sources, groups.width);
      }
    });
  });
}

}  // namespace at::native::cpu
