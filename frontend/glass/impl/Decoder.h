/// \file
/// Turns records into events: numbers the objects and threads, and works out what is inside what.
///
/// It must be given the records in order, since an address means another object once its first has
/// died. See Note [Write now, read later].
#pragma once

#include <c10/trace/Wire.h>
#include <glass/Event.h>
#include <glass/impl/Asides.h>
#include <glass/impl/Places.h>

#include <map>
#include <unordered_map>

namespace glass::impl {

/// What is known of a lasting event only when it is over.
struct Ending {
  size_t event;
  int64_t time_ns;
  std::vector<Field> fields;
};

class Decoder {
 public:
  using Header = c10::impl::trace::Header;
  using Identity = c10::impl::trace::Identity;

  /// Looking up `source` and `site` is slow, and is done only if `finds_places`.
  Decoder(c10::impl::trace::LayerMask layers, int64_t start_ns, bool finds_places)
      : layers_(layers), start_ns_(start_ns), finds_places_(finds_places) {}

  /// Takes over the places that another has looked up, whose callers() are then no longer valid.
  void take_places_from(Decoder& other) { places_ = std::move(other.places_); }

  /// Nothing if the record serves only the numbering, or is an aside.
  std::optional<Event> read_event(const Header& header, std::string_view bytes);
  /// Nothing if the beginning was not seen.
  std::optional<Ending> read_ending(const Header& header, std::string_view bytes);

  /// Those of the event that was last read, if it has a site in C++ and modules are recorded.
  const std::vector<Caller>& callers() const { return callers_; }
  const Asides& asides() const { return asides_; }

  /// The number of the object that is alive at `address` after the records so far, or 0.
  int64_t find(Identity::Of of, const void* address) const;

 private:
  class Cursor;
  struct Known {
    int64_t number;
    bool is_dead;
  };
  struct Numbering {
    std::unordered_map<const void*, Known> by_address;
    int64_t count = 0;
  };
  struct OpenSpan {
    size_t event;
    uint32_t thread;
  };

  bool has(c10::impl::trace::Layer layer) const { return (layers_ & bit_of(layer)) != 0; }
  std::vector<Field> read_fields(Cursor& cursor);
  Value read_value(c10::impl::trace::Tag tag, Cursor& cursor);
  Value read_tensor(Cursor& cursor);
  int64_t number_of(Identity object);
  uint32_t thread_of(const Header& header);

  c10::impl::trace::LayerMask layers_;
  int64_t start_ns_;
  bool finds_places_;
  PlaceFinder places_;
  std::vector<Caller> callers_;
  Asides asides_;

  size_t events_ = 0;
  bool says_nothing_new_ = false;  // Of the record that is being read.
  Numbering objects_[3];
  std::unordered_map<uint64_t, std::string> key_names_;
  std::map<std::pair<uint32_t, const char*>, uint32_t> threads_;
  std::vector<std::vector<size_t>> open_events_;  // For each thread, the outermost first.
  std::unordered_map<uint64_t, OpenSpan> open_spans_;
};

}  // namespace glass::impl
