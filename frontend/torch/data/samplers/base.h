/// \file
/// The base of samplers, which decide what goes into each batch of an epoch.
#pragma once

#include <torch/serialize/archive.h>
#include <torch/types.h>

#include <optional>
#include <vector>

/// What chooses the order of a data set's items.
namespace torch::data::samplers {

/// Hands out one request at a time. Only the thread that runs the loop calls it.
template <class BatchRequest = std::vector<size_t>>
class Sampler {
 public:
  using BatchRequestType = BatchRequest;  ///< What the data set is given; usually indices.

  virtual ~Sampler() = default;
  /// Starts an epoch, over `new_size` items if that is given.
  virtual void reset(std::optional<size_t> new_size) = 0;
  /// A request for up to `batch_size` items, or nothing once the epoch is over.
  virtual std::optional<BatchRequest> next(size_t batch_size) = 0;
  /// Writes its place.
  virtual void save(serialize::OutputArchive& archive) const = 0;
  /// Returns to a place that save() wrote.
  virtual void load(serialize::InputArchive& archive) = 0;

  /// Calls save(), for `torch::save`.
  friend serialize::OutputArchive& operator<<(serialize::OutputArchive& to, const Sampler& self) {
    self.save(to);
    return to;
  }
  /// Calls load(), for `torch::load`.
  friend serialize::InputArchive& operator>>(serialize::InputArchive& from, Sampler& self) {
    self.load(from);
    return from;
  }
};

/// A base for requests that are not lists of indices.
struct CustomBatchRequest {
  virtual ~CustomBatchRequest() = default;
  /// How many items it asks for.
  virtual size_t size() const = 0;
};

}  // namespace torch::data::samplers
