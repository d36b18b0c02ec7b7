/// \file
/// The base of data sets that keep their own place, as a Python `IterableDataset` does.
#pragma once

#include <torch/data/datasets/base.h>
#include <torch/serialize/archive.h>

namespace torch::data::datasets {

/// get_batch() is told how many items are wanted, and gives nothing once the epoch is over.
///
/// A loader's workers share one object, so with workers get_batch() must be thread-safe.
template <class Self, class Batch = std::vector<Example<>>, class BatchRequest = size_t>
class StatefulDataset : public BatchDataset<Self, std::optional<Batch>, BatchRequest> {
 public:
  /// Starts an epoch. No worker is reading meanwhile.
  virtual void reset() = 0;
  /// Writes its place.
  virtual void save(serialize::OutputArchive& archive) const = 0;
  /// Returns to a place that save() wrote.
  virtual void load(serialize::InputArchive& archive) = 0;

  /// Calls save(), for `torch::save`.
  friend serialize::OutputArchive& operator<<(serialize::OutputArchive& to,
                                              const StatefulDataset& set) {
    set.save(to);
    return to;
  }
  /// Calls load(), for `torch::load`.
  friend serialize::InputArchive& operator>>(serialize::InputArchive& from, StatefulDataset& set) {
    set.load(from);
    return from;
  }
};

}  // namespace torch::data::datasets
