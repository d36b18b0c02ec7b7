#include <distributed/stores/impl/Table.h>

#include <array>
#include <charconv>

namespace c10d::impl {
namespace {

using Verb = StoreRequest::Verb;

constexpr size_t kHeadBytes = 13;
constexpr size_t kLongestString = size_t{1} << 28;

std::optional<int64_t> integer_in(const std::string& text) {
  int64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

}  // namespace

Answer Table::apply(const StoreRequest& request) {
  const auto found = values_.find(request.key);
  const bool has_key = found != values_.end();
  switch (request.verb) {
    case Verb::Find:
    case Verb::Await: return has_key ? Answer(found->second) : std::nullopt;
    case Verb::Count: return std::to_string(values_.size());
    case Verb::Add: return add(request.key, request.value);
    case Verb::Set:
      ++version_;
      values_[request.key] = request.value;
      return std::nullopt;
    case Verb::Append:
      ++version_;
      values_[request.key] += request.value;
      return std::nullopt;
    case Verb::CompareSet:
      if (has_key && found->second != request.expected) return found->second;
      if (!has_key && !request.expected.empty()) return std::nullopt;
      ++version_;
      return values_[request.key] = request.value;
    case Verb::Delete:
      if (!has_key) return std::nullopt;
      ++version_;
      values_.erase(found);
      return "";
  }
  return std::nullopt;
}

Answer Table::add(const std::string& key, const std::string& amount) {
  const auto found = values_.find(key);
  const std::optional<int64_t> before = found == values_.end() ? 0 : integer_in(found->second);
  const std::optional<int64_t> more = integer_in(amount);
  int64_t sum = 0;
  if (!before || !more || __builtin_add_overflow(*before, *more, &sum)) return std::nullopt;
  if (found == values_.end() || *more != 0) ++version_;
  return values_[key] = std::to_string(sum);
}

std::string encode(const StoreRequest& request) {
  std::string bytes(1, static_cast<char>(request.verb));
  for (const size_t size : {request.key.size(), request.value.size(), request.expected.size()}) {
    TORCH_CHECK_VALUE(size <= kLongestString, "a store takes keys and values of up to ",
                      kLongestString, " bytes, and not of ", size);
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(size >> shift);
  }
  return bytes.append(request.key).append(request.value).append(request.expected);
}

std::optional<StoreRequest> decode(std::string_view& bytes) {
  if (bytes.size() < kHeadBytes) return std::nullopt;
  const auto byte = [&](size_t i) { return size_t{static_cast<uint8_t>(bytes[i])}; };
  std::array<size_t, 3> sizes{};
  for (size_t i = 0; i + 1 < kHeadBytes; ++i) sizes[i / 4] |= byte(1 + i) << (i % 4 * 8);
  TORCH_CHECK_WITH(DistStoreError,
                   byte(0) <= static_cast<size_t>(Verb::Count) &&
                       std::max({sizes[0], sizes[1], sizes[2]}) <= kLongestString,
                   "these bytes are not a store's");
  if (bytes.size() < kHeadBytes + sizes[0] + sizes[1] + sizes[2]) return std::nullopt;

  const auto verb = static_cast<Verb>(byte(0));
  bytes.remove_prefix(kHeadBytes);
  const auto take = [&](size_t size) {
    std::string taken(bytes.substr(0, size));
    bytes.remove_prefix(size);
    return taken;
  };
  return StoreRequest{verb, take(sizes[0]), take(sizes[1]), take(sizes[2])};
}

}  // namespace c10d::impl
