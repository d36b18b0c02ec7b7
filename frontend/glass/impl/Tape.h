/// \file
/// The record itself: the bytes that the sites sent, up to a bound.
///
/// Text, JSON, the viewer and the answers are all readings of a tape. Any thread may read one while
/// others add to it.
#pragma once

#include <c10/trace/Listener.h>
#include <glass/Event.h>

namespace glass::impl {

using c10::impl::trace::LayerMask;

const char* name_of(c10::impl::trace::Layer layer);
/// The layers with these names, or with none, all that need no request. Throws at an unknown one.
LayerMask layers_named(const std::vector<std::string>& names);
std::vector<std::string> names_of(LayerMask layers);

class Decoder;

class Tape final : public c10::impl::trace::Listener {
 public:
  Tape(LayerMask wanted, size_t most_events);

  /// Shows each event so far to `visit`, in order, and returns what knows the objects' numbers.
  Decoder play(c10::function_ref<void(Event&)> visit) const;
  size_t dropped() const;

  /// Notes when recording ended, and the uncaught exception that ended it, if one did.
  void mark_end(std::string failure);
  std::string failure() const;

 private:
  void on_record(const c10::impl::trace::Header& header, std::string_view fields) override;
  void keep(const c10::impl::trace::Header& header, std::string_view fields);
  void append(const c10::impl::trace::Header& header, std::string_view fields);

  const size_t most_events_;
  const size_t most_bytes_;
  const int64_t start_ns_;

  // The recorder's lock guards these.
  std::vector<std::string> chunks_;  // Each holds whole records, and never grows past its reserve.
  std::vector<uint64_t> open_spans_;
  size_t events_ = 0;
  size_t bytes_ = 0;
  size_t dropped_ = 0;
  bool is_full_ = false;
  std::optional<int64_t> end_ns_;
  std::string failure_;
};

}  // namespace glass::impl
