/// \file
/// Adds to each event what no site could know: its module and phase, a storage's role, and a call's
/// cost. It needs two readings of the same records.
#pragma once

#include <glass/impl/Decoder.h>
#include <glass/impl/Measurements.h>
#include <glass/impl/StorageRoles.h>
#include <glass/impl/Tape.h>

namespace glass::impl {

class Annotator {
 public:
  explicit Annotator(LayerMask layers) : layers_(layers) {}

  /// \name The first reading
  /// @{
  void learn(const Event& event, const std::vector<Caller>& callers);
  void learn(const Ending& ending);
  /// `asides` must last for the second reading.
  void conclude(const Asides& asides, Measuring measuring);
  /// @}

  /// The second reading, of an event that has the fields of its ending.
  void annotate(Event& event) const;

 private:
  struct Row {
    int64_t primitive = -1;  // The one that it is, or is inside.
    bool is_in_kernel = false;
    bool is_in_segment = false;
  };
  // A kernel on the host, or queued work, that has begun.
  struct Timed {
    int64_t primitive;
    int64_t start_ns;
  };

  bool has(c10::impl::trace::Layer layer) const { return (layers_ & bit_of(layer)) != 0; }
  void note_large_operands(const Event& op);
  void add_costs(Event& op) const;

  LayerMask layers_;
  const Asides* asides_ = nullptr;
  Attribution attribution_;
  StorageRoles roles_;
  Measurements measurements_;

  std::vector<Row> rows_;
  std::map<std::pair<std::string, int64_t>, int64_t> queued_by_;
  std::unordered_map<size_t, Timed> running_;
  std::unordered_map<int64_t, int64_t> kernel_ns_;       // By primitive.
  std::set<std::pair<std::string, std::string>> large_;  // The devices and dtypes of real work.
};

}  // namespace glass::impl
