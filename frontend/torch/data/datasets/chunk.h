/// \file
/// A data set that is too large for memory, read in chunks such as files.
///
/// The order of the chunks is shuffled, and so is each chunk. That is not a full shuffle, but it
/// reads each chunk once, from start to end.
#pragma once

#include <torch/arg.h>
#include <torch/data/datasets/stateful.h>
#include <torch/data/detail/workers.h>
#include <torch/data/samplers/random.h>

#include <functional>

namespace torch::data::datasets {

/// Reads the chunks. A subclass also names its chunk's type `BatchType`.
template <class Item, class Chunk = std::vector<Item>>
class ChunkDataReader {
 public:
  using ExampleType = Item;  ///< One item.
  using ChunkType = Chunk;   ///< A container of them.

  virtual ~ChunkDataReader() = default;
  /// All the items of a chunk. Several preloaders may call it at once.
  virtual ChunkType read_chunk(size_t chunk_index) = 0;
  /// How many chunks there are.
  virtual size_t chunk_count() = 0;
  /// Called before each epoch.
  virtual void reset() = 0;
};

/// The settings of a ChunkDataset.
struct ChunkDatasetOptions {
  /// All four must be positive, and the cache must hold a batch.
  ChunkDatasetOptions(size_t preloader_count, size_t batch_size, size_t cache_size = 2048,
                      size_t cross_chunk_shuffle_count = 1);

  /// Threads that read chunks. Each is one read ahead at most.
  TORCH_ARG(size_t, preloader_count);
  /// Items in a batch, which must be the loader's batch size.
  TORCH_ARG(size_t, batch_size);
  /// No read starts while this many items are waiting to go into batches.
  TORCH_ARG(size_t, cache_size);
  /// How many chunks are read together and shuffled as one.
  TORCH_ARG(size_t, cross_chunk_shuffle_count);
};

/// Cuts a reader's chunks into batches. Give it to a loader through make_shared_dataset().
template <class ChunkReader, class ChunkSampler = samplers::RandomSampler,
          class ExampleSampler = samplers::RandomSampler>
class ChunkDataset final
    : public StatefulDataset<ChunkDataset<ChunkReader, ChunkSampler, ExampleSampler>,
                             typename ChunkReader::BatchType> {
  using Items = typename ChunkReader::BatchType;

 public:
  using UnwrappedBatchType = Items;           ///< A container of items.
  using BatchType = std::optional<Items>;     ///< Empty once the epoch is over.
  using BatchRequestType = size_t;            ///< The batch size.
  using ChunkSamplerType = ChunkSampler;      ///< Orders the chunks.
  using ExampleSamplerType = ExampleSampler;  ///< Orders the items of one.

  /// `preprocess` may change each chunk, on the thread that read it.
  ChunkDataset(ChunkReader reader, ChunkSampler chunk_order, ExampleSampler item_order,
               ChunkDatasetOptions options, std::function<void(Items&)> preprocess = {})
      : reader_(std::move(reader)),
        chunk_order_(std::move(chunk_order)),
        item_order_(std::move(item_order)),
        options_(options.preloader_count(), options.batch_size(), options.cache_size(),
                 options.cross_chunk_shuffle_count()),
        preprocess_(std::move(preprocess)),
        preloaders_(options.preloader_count(), data::detail::Workers::Product::Chunks) {}

  /// The next batch. Any thread may ask.
  BatchType get_batch(size_t batch_size) override {
    TORCH_CHECK(batch_size == options_.batch_size(), "ChunkDataset: it was made for batches of ",
                options_.batch_size(), ", and is asked for ", batch_size);
    const data::detail::Lock::Held held(lock_);
    TORCH_CHECK(started_, "ChunkDataset: call reset() before the first batch");
    while (waiting_.size() < batch_size && preload()) take_chunk();
    Items batch;
    for (; batch.size() < batch_size && !waiting_.empty(); waiting_.pop_back())
      batch.push_back(std::move(waiting_.back()));
    preload();
    return batch.empty() ? BatchType() : BatchType(std::move(batch));
  }
  /// The same, with the size in the options.
  BatchType get_batch() { return get_batch(options_.batch_size()); }
  /// Unknown.
  std::optional<size_t> size() const override { return std::nullopt; }
  /// The sampler of chunks, to call `set_epoch` on, say.
  ChunkSampler& chunk_sampler() { return chunk_order_; }

  /// Starts an epoch; or after load(), continues the saved one.
  void reset() override {
    const data::detail::Lock::Held held(lock_);
    preloaders_.cancel();
    waiting_.clear();
    if (!std::exchange(resumes_, false)) {
      reader_.reset();
      chunk_order_.reset(reader_.chunk_count());
    }
    started_ = true;
    preload();
  }
  /// Writes which chunks have been started. Their unused items are skipped after load().
  void save(serialize::OutputArchive& archive) const override {
    const data::detail::Lock::Held held(lock_);
    chunk_order_.save(archive);
  }
  /// Makes the next reset() continue from what save() wrote.
  void load(serialize::InputArchive& archive) override {
    const data::detail::Lock::Held held(lock_);
    preloaders_.cancel();
    chunk_order_.reset(reader_.chunk_count());  // A sampler's size is not saved.
    chunk_order_.load(archive);
    resumes_ = true;
  }

 private:
  // Gives idle preloaders work, and says whether any chunk is on its way.
  bool preload() {
    while (preloaders_.pending() < options_.preloader_count() &&
           waiting_.size() < options_.cache_size()) {
      auto group = chunk_order_.next(options_.cross_chunk_shuffle_count());
      if (!group) break;
      preloaders_.submit([this, group = *std::move(group)](size_t /*worker*/) {
        Items items;
        for (const size_t chunk : group) {
          for (auto&& item : reader_.read_chunk(chunk)) items.push_back(std::move(item));
        }
        if (preprocess_) preprocess_(items);
        return items;
      });
    }
    return preloaders_.pending() > 0;
  }

  void take_chunk() {
    auto items = preloaders_.template take<Items>();
    if (items.empty()) return;
    item_order_.reset(items.size());
    const auto order = item_order_.next(items.size()).value_or(std::vector<size_t>());
    Items joined;
    for (size_t i = order.size(); i-- > 0;) joined.push_back(std::move(items.at(order[i])));
    for (auto&& item : waiting_) joined.push_back(std::move(item));
    waiting_ = std::move(joined);
  }

  ChunkReader reader_;
  ChunkSampler chunk_order_;
  ExampleSampler item_order_;
  ChunkDatasetOptions options_;
  std::function<void(Items&)> preprocess_;
  Items waiting_;  // The next to go is last.
  bool started_ = false;
  bool resumes_ = false;
  data::detail::Lock lock_;
  data::detail::Workers preloaders_;  // Last, so that they stop before what they use is destroyed.
};

}  // namespace torch::data::datasets
