/// \file
/// The settings of a loader.
#pragma once

#include <torch/arg.h>

#include <chrono>
#include <cstddef>
#include <optional>

namespace torch::data {

/// What make_data_loader() is told, as in `DataLoaderOptions(64).workers(2)`.
struct DataLoaderOptions {
  DataLoaderOptions() = default;
  /// The defaults, with batches of `items`.
  DataLoaderOptions(size_t items) : batch_size_(items) {}

  /// Items in a batch.
  TORCH_ARG(size_t, batch_size) = 1;
  /// Whether to leave out a last batch that is short.
  TORCH_ARG(bool, drop_last) = false;
  /// Threads that make batches ahead of the loop. With 0, the loop's own thread makes them.
  TORCH_ARG(size_t, workers) = 0;
  /// How many batches the workers may be ahead, in all; by default two for each.
  TORCH_ARG(std::optional<size_t>, max_jobs);
  /// If false, batches come as soon as they are ready, and not in the sampler's order.
  TORCH_ARG(bool, enforce_ordering) = true;
  /// How long to wait for a worker's batch before throwing; by default, for ever.
  TORCH_ARG(std::optional<std::chrono::milliseconds>, timeout);
};

/// The same settings as plain fields, with nothing left to a default.
struct FullDataLoaderOptions {
  /// Throws if a loader could give no batch with these.
  explicit FullDataLoaderOptions(const DataLoaderOptions& given);

  size_t batch_size;                                 ///< Items in a batch.
  size_t workers;                                    ///< Threads.
  size_t max_jobs;                                   ///< How far ahead they may be.
  std::optional<std::chrono::milliseconds> timeout;  ///< How long to wait for them.
  bool enforce_ordering;                             ///< Whether the sampler's order is kept.
  bool drop_last;                                    ///< Whether a short batch is left out.
};

}  // namespace torch::data
