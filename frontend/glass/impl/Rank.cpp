#include <glass/impl/Rank.h>

#include <charconv>
#include <cstdlib>
#include <cstring>

namespace glass::impl {
namespace {

int64_t count_in_variable(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr) return -1;
  int64_t count = -1;
  const char* end = text + std::strlen(text);
  return std::from_chars(text, end, count).ptr == end ? count : -1;
}

}  // namespace

std::optional<Rank> Rank::of_this_process() {
  const Rank rank{count_in_variable("RANK"), count_in_variable("WORLD_SIZE")};
  const bool is_one_of_several =
      rank.number >= 0 && rank.number < rank.world_size && rank.world_size > 1;
  return is_one_of_several ? std::optional(rank) : std::nullopt;
}

std::string path_for_rank(std::string path, bool must_differ) {
  constexpr std::string_view kMark = "{rank}";
  const std::optional<Rank> rank = Rank::of_this_process();
  const std::string number = std::to_string(rank ? rank->number : 0);
  for (size_t at = path.find(kMark); at != std::string::npos; at = path.find(kMark)) {
    path.replace(at, kMark.size(), number);
    must_differ = false;
  }
  const size_t ending = path.rfind('.');
  if (must_differ && rank && ending != std::string::npos) path.insert(ending, ".rank" + number);
  return path;
}

}  // namespace glass::impl
