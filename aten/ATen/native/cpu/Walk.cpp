#include <ATen/native/cpu/Walk.h>

namespace at::native::cpu {

Walk::Walk(std::initializer_list<Level> levels) : levels_{{1, 1}} {
  for (auto level = std::rbegin(levels); level != std::rend(levels); ++level) {
    Level& inner = levels_[count_ - 1];
    if (level->size == 1) continue;
    if (inner.size == 1) {
      inner = *level;
    } else if (level->stride == inner.size * inner.stride) {
      inner.size *= level->size;
    } else {
      levels_[count_++] = *level;
    }
  }
}

int64_t Walk::offset(int64_t index) const {
  int64_t total = 0;
  for (int i = 0; i + 1 < count_; index /= levels_[i++].size) {
    total += index % levels_[i].size * levels_[i].stride;
  }
  return total + index * levels_[count_ - 1].stride;
}

void Walk::list(int64_t* offsets, int64_t first, int64_t count) const {
  const int64_t step = stride();
  int64_t at = offset(first);
  if (count_ == 1) {
    for (int64_t i = 0; i < count; ++i, at += step) offsets[i] = at;
    return;
  }
  // The digits are counted up and carried, since runs may be too short to repay a division.
  const auto [inner, middle] = std::pair(levels_[0], levels_[1]);
  int64_t x = first % inner.size;
  int64_t y = first / inner.size % middle.size;
  for (int64_t i = 0; i < count; ++i) {
    offsets[i] = at;
    at += step;
    if (++x < inner.size) continue;
    x = 0;
    at += middle.stride - inner.size * step;
    if (++y < middle.size || count_ == 2) continue;
    y = 0;
    at += levels_[2].stride - middle.size * middle.stride;
  }
}

bool Walk::is_even() const {
  return std::all_of(levels_, levels_ + count_,
                     [](Level level) { return level.size == 1 || level.stride % 2 == 0; });
}

std::optional<Walk> Walk::by_words() const {
  if (stride() != 1 || (count_ > 1 && levels_[0].size % 2 != 0)) return std::nullopt;
  Walk words = *this;
  words.levels_[0].size /= 2;
  for (int i = 1; i < count_; ++i) {
    if (levels_[i].stride % 2 != 0) return std::nullopt;
    words.levels_[i].stride /= 2;
  }
  return words;
}

}  // namespace at::native::cpu
