/// \file
/// Ties a loader's workers to the life of its iterators.
///
/// `break` tells a loader nothing: it only destroys an iterator. So iterators hold a ticket, and
/// the last copy of the current ticket cancels the workers' jobs as it goes.
#pragma once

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
  Workers& workers() { return *workers_; }

 private:
  std::shared_ptr<Workers> workers_;
  std::weak_ptr<Ticket> current_;
};

}  // namespace torch::data::detail
