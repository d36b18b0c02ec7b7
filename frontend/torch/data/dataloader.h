/// \file
/// Loaders, which turn a data set into batches for a `for` loop:
///
///     auto loader = make_data_loader(images.map(Stack<>()), DataLoaderOptions(64).workers(2));
///     for (Example<>& batch : *loader) train(batch.data, batch.target);
#pragma once

#include <torch/data/dataloader/base.h>
#include <torch/data/samplers/random.h>

namespace torch::data {

/// Asks a sampler what to ask the data set.
template <class Dataset, class Sampler>
class StatelessDataLoader : public DataLoaderBase<Dataset, typename Dataset::BatchType,
                                                  typename Sampler::BatchRequestType> {
 public:
  /// Starts the workers, each with a copy of `dataset`.
  StatelessDataLoader(Dataset dataset, Sampler sampler, const DataLoaderOptions& options)
      : StatelessDataLoader::DataLoaderBase(std::move(dataset), options),
        sampler_(std::move(sampler)) {}
  /// Stops the workers while the whole loader is still there.
  ~StatelessDataLoader() override { this->join(); }

 private:
  void restart() override {
    if constexpr (requires { sampler_.reset(); }) {
      sampler_.reset();
    } else {
      sampler_.reset(std::nullopt);
    }
  }
  std::optional<typename Sampler::BatchRequestType> next_request() override {
    const FullDataLoaderOptions& settings = this->options();
    auto request = sampler_.next(settings.batch_size);
    if (!request) return request;
    if (settings.drop_last && request->size() < settings.batch_size) return std::nullopt;
    TORCH_CHECK(request->size() > 0, "DataLoader: the sampler asked for an empty batch");
    return request;
  }

  Sampler sampler_;
};

/// Asks a datasets::StatefulDataset for batches until it gives none.
template <class Dataset>
class StatefulDataLoader : public DataLoaderBase<Dataset, typename Dataset::BatchType::value_type,
                                                 typename Dataset::BatchRequestType> {
 public:
  /// Starts the workers, which share `dataset`.
  StatefulDataLoader(Dataset dataset, const DataLoaderOptions& options)
      : StatefulDataLoader::DataLoaderBase(std::move(dataset), options) {}
  /// Stops the workers while the whole loader is still there.
  ~StatefulDataLoader() override { this->join(); }

 private:
  void restart() override { this->dataset().reset(); }
  std::optional<typename Dataset::BatchRequestType> next_request() override {
    return this->options().batch_size;
  }
};

/// A loader whose order `sampler` chooses.
template <class Dataset, class Sampler>
  requires(!Dataset::is_stateful)
auto make_data_loader(Dataset dataset, Sampler sampler, const DataLoaderOptions& options) {
  using Loader = StatelessDataLoader<Dataset, Sampler>;
  return std::make_unique<Loader>(std::move(dataset), std::move(sampler), options);
}

/// A loader with a new `Sampler` over the whole data set. By default it shuffles.
template <class Sampler = samplers::RandomSampler, class Dataset>
  requires(!Dataset::is_stateful && std::is_constructible_v<Sampler, size_t>)
auto make_data_loader(Dataset dataset, const DataLoaderOptions& options = {}) {
  const std::optional<size_t> items = dataset.size();
  TORCH_CHECK(items, "make_data_loader: the data set does not know its size, so give a sampler");
  return make_data_loader(std::move(dataset), Sampler(*items), options);
}

/// A loader of a data set that keeps its own place.
template <class Dataset>
  requires Dataset::is_stateful
auto make_data_loader(Dataset dataset, const DataLoaderOptions& options = {}) {
  return std::make_unique<StatefulDataLoader<Dataset>>(std::move(dataset), options);
}

}  // namespace torch::data
