/// \file
/// Adds up time, FLOPs, bytes and memory by module. It needs only events, so a saved trace serves.
#pragma once

#include <glass/Event.h>

#include <array>
#include <map>
#include <set>

namespace glass::impl {

class ModuleTotals {
 public:
  /// Is given every event, in order.
  void add(const Event& event);

  /// The list `modules` of a trace's file; null if no event belongs to a module.
  Value rows() const;
  /// The same as text, down to `depth` levels below the outermost modules, or with -1 all.
  std::string table(int depth) const;

 private:
  enum Total : uint8_t { Forward, Backward, Device, Flops, Traffic, Allocated, Saved, Parameters };
  using Totals = std::array<int64_t, Parameters + 1>;
  struct Module {
    std::string path;
    int depth;
    size_t parent;
    std::string type{};
    int64_t calls = 0;
    Totals own{};
    std::vector<size_t> children{};
  };
  // The innermost event around another, or itself, whose time is counted.
  struct Clock {
    size_t module = 0;
    Total total = Forward;
    bool is_running = false;
  };
  static constexpr size_t kNoModule = 0;  // It is the parent of the outermost.
  static constexpr size_t kOptimizer = 1;

  size_t index_of(const std::string& path);
  std::vector<size_t> parents_first() const;
  std::vector<Totals> with_those_below() const;

  std::vector<Module> modules_{{"(outside any module)", 0, kNoModule},
                               {"(optimizer)", 0, kNoModule}};
  std::map<std::string, size_t> indices_;
  std::vector<Clock> clocks_;
  std::set<int64_t> parameters_;
};

/// ModuleTotals::table() for these events.
std::string module_table(const std::vector<Event>& events, int depth = -1);

}  // namespace glass::impl
