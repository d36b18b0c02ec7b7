#include <c10/device/Region.h>

#include <algorithm>

namespace c10::impl {

Region::Region(const void* address, size_t bytes)
    : begin_(reinterpret_cast<uintptr_t>(address)), end_(begin_ + bytes), run_(bytes) {}

Region::Region(const TensorImpl& tensor) : Region(tensor.data(), tensor.itemsize()) {
  std::vector<Axis> axes;
  for (int64_t d = 0; d < tensor.dim(); ++d) {
    const Axis axis{tensor.stride(d) * static_cast<int64_t>(tensor.itemsize()), tensor.size(d)};
    if (axis.step != 0 && axis.count > 1) axes.push_back(axis);
  }
  // The finest axes lengthen the run for as long as they leave no gap.
  std::ranges::sort(axes);
  for (const Axis& axis : axes) {
    const auto reach = static_cast<size_t>(axis.step * (axis.count - 1));
    end_ += reach;
    if (axes_.empty() && static_cast<size_t>(axis.step) <= run_) {
      run_ += reach;
    } else {
      axes_.push_back(axis);
    }
  }
}

std::vector<uintptr_t> Region::sorted_starts() const {
  std::vector<uintptr_t> starts{begin_};
  for (const Axis& axis : axes_) {
    const size_t finer = starts.size();
    for (int64_t i = 1; i < axis.count; ++i) {
      for (size_t k = 0; k < finer; ++k) starts.push_back(starts[k] + i * axis.step);
    }
  }
  std::ranges::sort(starts);
  return starts;
}

bool Region::overlaps(const Region& other) const {
  if (end_ <= other.begin_ || other.end_ <= begin_) return false;
  const std::vector<uintptr_t> ours = sorted_starts();
  const std::vector<uintptr_t> theirs = other.sorted_starts();
  for (size_t i = 0, k = 0; i < ours.size() && k < theirs.size();) {
    if (ours[i] + run_ <= theirs[k]) {
      ++i;
    } else if (theirs[k] + other.run_ <= ours[i]) {
      ++k;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace c10::impl
