/// \file
/// Ties a loader's workers to the life of its iterators.
///
/// `break` tells a loader nothing: it only destroys an iterator. So iterators hold a ticket, and
/// the last copy of the current ticket cancels the workers' jobs as it goes.
#pragma once

#include <c10/util/FunctionRef.h>
#include <torch/data/dataloader_options.h>
#include <torch/data/detail/workers.h>

namespace torch::data::detail {

class Epochs {
 public:
  struct Ticket;

  explicit Epochs(const FullDataLoaderOptions& options);
  Epochs(const Epochs&) = delete;
  Epochs& operator=(const Epochs&) = delete;
  ~Epochs();

  /// Starts an epoch, and leaves the workers idle. Throws if they are still serving another.
  std::shared_ptr<Ticket> open();
  /// Throws if the ticket's loader has been destroyed.
  static void check(const Ticket& ticket);
  /// Runs `load` on this thread, and reports it to the trace as the next batch.
  void load_here(c10::function_ref<void()> load);
  Workers& workers() { return *workers_; }

 private:
  std::shared_ptr<Workers> workers_;
  std::weak_ptr<Ticket> current_;
  int64_t loaded_here_ = 0;
};

}  // namespace torch::data::detail
