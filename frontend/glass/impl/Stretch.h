/// \file
/// The records of one unbroken stretch of a run, in pieces that can be dropped from the front.
///
/// Note [No gaps]
/// A record names an object by its address, which is reused. The reader can tell two objects apart
/// only if it has seen the first one die. So what a trace keeps may start late and end early, but
/// has no gap.
#pragma once

#include <c10/trace/Wire.h>
#include <c10/util/FunctionRef.h>

#include <deque>
#include <string>
#include <vector>

namespace glass::impl {

struct Stretch {
  using Header = c10::impl::trace::Header;

  /// A step, or a part of one.
  struct Piece {
    int64_t step;
    int64_t start_ns;
    bool starts_step;
    bool ends_step = false;
    int64_t end_ns = 0;                 ///< 0 while it grows.
    std::vector<std::string> chunks{};  ///< Each holds whole records, and never passes its reserve.
    size_t events = 0;
    size_t bytes = 0;
  };
  /// The pieces of one step, taken together.
  struct Step {
    int64_t number;
    int64_t start_ns;
    int64_t end_ns;
    bool is_whole;
  };

  /// Adds a record to the last piece. One that is not an event serves the numbering, or ends one.
  void append(const Header& header, std::string_view fields, bool is_event);
  /// Drops the first piece.
  void drop_first();
  /// Unlike std::swap, this allocates nothing.
  void swap(Stretch& other) noexcept;

  void for_each_record(
      c10::function_ref<void(const Header&, std::string_view, int64_t step)> visit) const;
  std::vector<Step> steps() const;

  std::deque<Piece> pieces;
  size_t events = 0;
  size_t bytes = 0;
};

}  // namespace glass::impl
