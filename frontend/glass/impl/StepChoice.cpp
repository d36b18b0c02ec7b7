#include <c10/util/Exception.h>
#include <glass/impl/StepChoice.h>

#include <charconv>

namespace glass::impl {

StepChoice StepChoice::parse(std::string_view text) {
  const auto number = [&](std::string_view digits) {
    int64_t value = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, value);
    TORCH_CHECK_VALUE(
        error == std::errc() && stop == end && value >= 1, "\"", text,
        "\" chooses no steps. They count from 1; write 3, 3-5, 3-, last, last:3 or nan");
    return value;
  };
  if (text.empty()) return {};
  if (text == "nan") return {.kind = Kind::NaN, .count = 1};
  if (text == "last") return {.kind = Kind::Last, .count = 1};
  if (text.starts_with("last:")) return {.kind = Kind::Last, .count = number(text.substr(5))};

  const size_t dash = text.find('-');
  StepChoice range{.kind = Kind::Range, .first = number(text.substr(0, dash))};
  if (dash == std::string_view::npos) {
    range.last = range.first;
  } else if (dash + 1 < text.size()) {
    range.last = number(text.substr(dash + 1));
  }
  TORCH_CHECK_VALUE(range.first <= range.last, "the steps ", text, " end before they begin");
  return range;
}

}  // namespace glass::impl
