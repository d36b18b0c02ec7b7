/// \file
/// Adds up memory by what it is for and by module, from a trace or from the live tensors.
#pragma once

#include <glass/impl/History.h>

#include <array>

namespace glass::impl {

class MemoryTable {
 public:
  /// Counts `bytes` for the module at `path`, and for each module above it.
  void add(std::string_view path, Role role, int64_t bytes);

  int64_t total() const;
  /// Such as "1.0 MiB of parameters and 24 bytes of temporaries".
  std::string shares_text() const;
  /// A row for the whole, and under it the tree of modules.
  Table table(std::string title) const;

 private:
  using Bytes = std::array<int64_t, static_cast<size_t>(Role::Other) + 1>;

  void add_rows(Table& table, const std::string& path, int depth) const;

  struct Module {
    Bytes bytes{};
    std::vector<std::string> children;  // In the order in which they were first counted.
  };
  std::map<std::string, Module, std::less<>> modules_{{"", {}}};
};

/// When each storage on a device is alive, in event ids, and so how much is in use.
class Lifetimes {
 public:
  static constexpr size_t kNever = SIZE_MAX;

  /// The most that was in use, and the event after which it first was.
  struct Peak {
    int64_t bytes = 0;
    size_t event = 0;
  };

  /// `bytes` are in use from the event `begin` to just before `end`.
  void add(size_t begin, size_t end, int64_t bytes);
  Peak peak();

 private:
  std::vector<std::pair<size_t, int64_t>> changes_;
};

/// The id of the event that made `storage`, or 0 if it is older than the trace.
size_t birth_of(const History::Storage& storage);
/// The id of the event that freed it, or Lifetimes::kNever.
size_t death_of(const History::Storage& storage);

}  // namespace glass::impl
