#include <c10/util/Exception.h>
#include <torch/data/dataloader_options.h>

namespace torch::data {

FullDataLoaderOptions::FullDataLoaderOptions(const DataLoaderOptions& given)
    : batch_size(given.batch_size()),
      workers(given.workers()),
      max_jobs(given.max_jobs() ? *given.max_jobs() : 2 * workers),
      timeout(given.timeout()),
      enforce_ordering(given.enforce_ordering()),
      drop_last(given.drop_last()) {
  constexpr size_t kMostWorkers = 4096;  // More is surely a negative number that has wrapped round.
  TORCH_CHECK(batch_size > 0, "DataLoader: batch_size cannot be 0");
  TORCH_CHECK(workers <= kMostWorkers, "DataLoader: there can be up to ", kMostWorkers,
              " workers, not ", static_cast<int64_t>(workers));
  TORCH_CHECK(workers == 0 || max_jobs > 0, "DataLoader: with max_jobs 0, no batch would come");
}

}  // namespace torch::data
