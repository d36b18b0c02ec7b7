/// \file
/// What the two loaders share: the loop that keeps workers a bounded way ahead.
///
/// One thread at a time may use a loader. See \ref book_dataloader.
#pragma once

#include <torch/data/dataloader_options.h>
#include <torch/data/detail/epochs.h>
#include <torch/data/iterator.h>

#include <vector>

namespace torch::data {

/// Batches of a data set. Each `for` loop over it is one epoch.
template <class Dataset, class Batch, class BatchRequest>
class DataLoaderBase {
 public:
  using BatchType = Batch;                ///< What the loop gets.
  using BatchRequestType = BatchRequest;  ///< What the data set is asked.

  virtual ~DataLoaderBase() = default;

  /// Starts an epoch. When its last iterator is destroyed, the workers drop what is left of it.
  Iterator<Batch> begin() {
    const auto ticket = epochs_.open();
    restart();
    exhausted_ = false;
    top_up();
    return Iterator<Batch>([this, ticket] {
      detail::Epochs::check(*ticket);
      return next();
    });
  }
  /// What an iterator equals once its epoch is over.
  Iterator<Batch> end() { return {}; }
  /// Ends the workers for good. The destructor does it too.
  void join() { epochs_.workers().join(); }
  /// The settings.
  const FullDataLoaderOptions& options() const noexcept { return options_; }

 protected:
  /// Each worker gets its own copy of `dataset`, unless that is stateful.
  DataLoaderBase(Dataset dataset, const DataLoaderOptions& options)
      : options_(options), epochs_(options_) {
    if constexpr (!Dataset::is_stateful) {
      while (datasets_.size() + 1 < options_.workers)
        datasets_.push_back(std::make_unique<Dataset>(dataset));
    }
    datasets_.push_back(std::make_unique<Dataset>(std::move(dataset)));
  }

  /// Internal: goes back to the start of the data. No worker is running.
  virtual void restart() = 0;
  /// Internal: what to ask for next, or nothing if that was all.
  virtual std::optional<BatchRequest> next_request() = 0;
  /// The copy that `worker` reads.
  Dataset& dataset(size_t worker = 0) { return *datasets_[worker % datasets_.size()]; }

 private:
  // [next]
  void top_up() {
    while (!exhausted_ && options_.workers > 0 && epochs_.workers().pending() < options_.max_jobs) {
      std::optional<BatchRequest> request = next_request();
      exhausted_ = !request;
      if (exhausted_) return;
      epochs_.workers().submit([this, request = *std::move(request)](size_t worker) mutable {
        return std::optional<Batch>(dataset(worker).get_batch(std::move(request)));
      });
    }
  }

  std::optional<Batch> next() {
    if (options_.workers == 0) {
      std::optional<BatchRequest> request = next_request();
      if (!request) return std::nullopt;
      std::optional<Batch> batch;
      epochs_.load_here([&] { batch = dataset().get_batch(*std::move(request)); });
      return batch;
    }
    for (top_up(); epochs_.workers().pending() > 0;) {
      auto batch = epochs_.workers().template take<std::optional<Batch>>();
      if (!batch) exhausted_ = true;  // A stateful data set has ended.
      top_up();
      if (batch) return batch;
    }
    return std::nullopt;
  }
  // [next]

  FullDataLoaderOptions options_;
  std::vector<std::unique_ptr<Dataset>> datasets_;
  bool exhausted_ = false;
  detail::Epochs epochs_;  // Last, so that the workers stop before the data sets are destroyed.
};

}  // namespace torch::data
