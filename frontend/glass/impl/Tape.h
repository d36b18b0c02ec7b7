/// \file
/// The record itself: the bytes that the sites sent, for the chosen steps, up to a bound.
///
/// Text, JSON, the viewer and the answers are all readings of a tape. Any thread may read one while
/// others add to it. See \ref book_tracing.
#pragma once

#include <c10/trace/Listener.h>
#include <glass/Event.h>
#include <glass/impl/StepChoice.h>
#include <glass/impl/Stretch.h>

namespace glass::impl {

using c10::impl::trace::LayerMask;

const char* name_of(c10::impl::trace::Layer layer);
/// The layers with these names, or with none, all that need no request. Throws at an unknown one.
LayerMask layers_named(const std::vector<std::string>& names);
std::vector<std::string> names_of(LayerMask layers);

class Decoder;

/// What a tape has, and what it lacks.
struct Extent {
  /// Such as "kept steps 3 to 5 of 1,000, and did not record the others".
  std::string sentence() const;

  StepChoice choice;
  std::vector<Stretch::Step> steps{};  ///< The last may be what came after the last step.
  int64_t steps_seen = 0;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  size_t most_events = 0;
  size_t dropped = 0;
  bool has_nan = false;
};

/// Whether a reading may run operators, to measure the machine's roofline. See Roofline.h.
enum class Measuring : uint8_t { Never, IfNeeded };

class Tape final : public c10::impl::trace::Listener {
 public:
  Tape(LayerMask wanted, size_t most_events, StepChoice choice = {});

  /// Shows each event so far to `visit`, in order, and returns what knows the objects' numbers.
  /// `extent`, if given, is set to that of the events before the first is shown.
  Decoder play(c10::function_ref<void(Event&)> visit, Measuring measuring = Measuring::Never,
               Extent* extent = nullptr) const;
  Extent extent() const;
  size_t dropped() const;
  /// Whether its chosen steps are over, and so is the one after them.
  bool is_complete() const;

  /// Notes when recording ended, and the uncaught exception or signal that ended it, if one did.
  void mark_end(std::string failure);
  std::string failure() const;

 private:
  using Header = c10::impl::trace::Header;

  void on_record(const Header& header, std::string_view fields) override;
  void on_step_end(int64_t time_ns) override;
  bool is_awake() const override { return choice_.covers(step_); }
  bool is_in_last_step() const override { return step_ == choice_.last; }

  void keep(const Header& header, std::string_view fields);
  bool make_room(size_t bytes);
  void open_piece();
  void close_piece(int64_t time_ns, bool ends_step);
  void look_for_nan();
  void start_afresh();
  const Stretch& kept() const;
  Extent extent_unlocked() const;

  const size_t most_events_;
  const size_t most_bytes_;
  const uint64_t earlier_nans_;

  // The recorder's lock guards these.
  StepChoice choice_;
  Stretch stretch_;
  Stretch spare_;  // What was kept when a step did not fit, until a later one does.
  std::vector<uint64_t> open_spans_;
  int64_t step_ = 1;
  int64_t piece_start_ns_;  // Of the open piece, or the next.
  bool is_at_step_start_ = true;
  bool is_piece_open_ = false;
  bool is_full_ = false;
  const Stretch::Piece* first_nan_ = nullptr;
  size_t seen_ = 0;  // The events that were recorded, whether they were kept or not.
  std::optional<int64_t> end_ns_;
  std::string failure_;
};

}  // namespace glass::impl
