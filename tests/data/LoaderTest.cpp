// The loaders and their workers. The seeded values were recorded from libtorch 2.14.
#include <tests/support/Support.h>

#include <atomic>
#include <latch>
#include <numeric>

namespace torch::test {
namespace {

using data::DataLoaderOptions;
using data::make_data_loader;
using data::WorkerException;
using data::samplers::SequentialSampler;
using Numbers = std::vector<size_t>;
using Batches = std::vector<Numbers>;

// Item `i` is `i`, once `visit(i)` has returned.
struct Counting : data::Dataset<Counting, size_t> {
  Counting(size_t items, std::function<void(size_t)> action)
      : count(items), visit(std::move(action)) {}
  size_t get(size_t index) override {
    if (visit) visit(index);
    return index;
  }
  std::optional<size_t> size() const override { return count; }

  size_t count;
  std::function<void(size_t)> visit;
};

auto in_order(size_t count, const DataLoaderOptions& options,
              std::function<void(size_t)> visit = {}) {
  return make_data_loader<SequentialSampler>(Counting(count, std::move(visit)), options);
}

template <class Loader>
Batches epoch(const Loader& loader) {
  return {loader->begin(), loader->end()};
}

TEST(Loader, SeededShuffleIsLibtorchsWithOrWithoutWorkers) {
  for (const size_t workers : {0, 2}) {
    manual_seed(0);
    const auto loader = make_data_loader(Counting(10, {}), DataLoaderOptions(10).workers(workers));
    EXPECT_EQ(epoch(loader), (Batches{{3, 9, 4, 2, 7, 8, 6, 0, 5, 1}}));
    EXPECT_EQ(epoch(loader), (Batches{{4, 0, 8, 5, 9, 1, 6, 3, 7, 2}}));
    EXPECT_VALUES(randint(1000, {1}), 969);
  }
}

TEST(Loader, LastBatchIsShortOrDropped) {
  for (const size_t workers : {0, 3}) {
    auto options = DataLoaderOptions(2).workers(workers);
    EXPECT_EQ(epoch(in_order(5, options)), (Batches{{0, 1}, {2, 3}, {4}}));
    EXPECT_EQ(epoch(in_order(5, options.drop_last(true))), (Batches{{0, 1}, {2, 3}}));
    EXPECT_EQ(epoch(in_order(0, options)), Batches{});
  }
}

TEST(Loader, WorkersRunSideBySide) {
  std::latch meeting(3);
  const auto loader =
      in_order(3, DataLoaderOptions().workers(3), [&](size_t) { meeting.arrive_and_wait(); });
  EXPECT_EQ(epoch(loader), (Batches{{0}, {1}, {2}}));
}

TEST(Loader, OrderIsKeptWhenLaterBatchesAreReadyFirst) {
  std::latch others_done(2);
  const auto loader = in_order(3, DataLoaderOptions().workers(2), [&](size_t index) {
    index == 0 ? others_done.wait() : others_done.count_down();
  });
  EXPECT_EQ(epoch(loader), (Batches{{0}, {1}, {2}}));
}

TEST(Loader, WithoutOrderingASlowBatchHoldsUpNoOther) {
  std::latch release(1);
  const auto loader =
      in_order(3, DataLoaderOptions().workers(2).enforce_ordering(false), [&](size_t index) {
        if (index == 0) release.wait();
      });
  Numbers seen;
  for (const Numbers& batch : *loader) {
    seen.push_back(batch[0]);
    if (seen.size() == 2) release.count_down();
  }
  EXPECT_EQ(seen, (Numbers{1, 2, 0}));
}

TEST(Loader, AsksTheSamplerOnlyMaxJobsAhead) {
  struct Watched : SequentialSampler {
    explicit Watched(size_t* count) : SequentialSampler(SIZE_MAX), asked(count) {}
    std::optional<Numbers> next(size_t batch_size) override {
      ++*asked;
      return SequentialSampler::next(batch_size);
    }
    size_t* asked;
  };
  size_t asked = 0;
  const auto loader = make_data_loader(Counting(0, {}), Watched(&asked),
                                       DataLoaderOptions().workers(2).max_jobs(3));
  for (const Numbers& batch : *loader) {
    EXPECT_EQ(asked, batch[0] + 1 + 3);
    if (batch[0] == 20) break;
  }
}

TEST(Loader, LeavingALoopIdlesTheWorkersAndTheNextEpochIsWhole) {
  std::atomic<int> running = 0;
  const auto loader = in_order(4, DataLoaderOptions().workers(2), [&](size_t index) {
    ++running;
    std::this_thread::sleep_for(std::chrono::milliseconds(10 * index));
    --running;
  });
  EXPECT_EQ(loader->begin()->at(0), 0);
  EXPECT_EQ(running, 0);
  EXPECT_EQ(epoch(loader), (Batches{{0}, {1}, {2}, {3}}));
}

TEST(Loader, WorkersExceptionArrivesInItsTurnAndTheEpochCanGoOn) {
  const auto loader = in_order(4, DataLoaderOptions().workers(1).max_jobs(1), [](size_t index) {
    TORCH_CHECK_VALUE(index != 1, "item 1 is bad");
    if (index == 2) throw 7;
  });
  auto batch = loader->begin();
  EXPECT_EQ(*batch, Numbers{0});
  EXPECT_RAISES(WorkerException, ++batch, "worker", "item 1 is bad");
  try {
    ++batch;
    ADD_FAILURE() << "nothing was thrown";
  } catch (const WorkerException& error) {
    EXPECT_THROW(std::rethrow_exception(error.original_exception), int);
  }
  EXPECT_EQ(*++batch, Numbers{3});
  EXPECT_EQ(++batch, loader->end());
}

TEST(Loader, TimeoutEndsTheWaitForAStuckWorker) {
  std::latch release(1);
  const auto options = DataLoaderOptions().workers(1).timeout(std::chrono::milliseconds(20));
  const auto loader = in_order(2, options, [&](size_t) { release.wait(); });
  EXPECT_ERROR(epoch(loader), "timed out", "20 ms");
  release.count_down();
}

TEST(Loader, TraceShowsEachBatchAndEachWait) {
  for (const size_t workers : {0, 1}) {
    const glass::Trace trace;
    epoch(in_order(2, DataLoaderOptions().workers(workers)));
    Values loads;
    Values waits;
    for (const glass::Event& event : trace.events()) {
      if (event.kind == "batch") loads.push_back(event["batch"].integer());
      if (event.kind == "batch_wait") waits.push_back(event["batch"].integer());
    }
    EXPECT_EQ(loads, (Values{0, 1}));
    EXPECT_EQ(waits, workers > 0 ? loads : Values());
  }
}

TEST(Loader, MisuseIsAnError) {
  EXPECT_ERROR(in_order(1, 0), "batch_size");
  EXPECT_ERROR(in_order(1, DataLoaderOptions().workers(1).max_jobs(0)), "max_jobs");
  EXPECT_ERROR(in_order(1, DataLoaderOptions().workers(-1)), "workers, not -1");

  auto loader = in_order(9, DataLoaderOptions().workers(1));
  EXPECT_ERROR(*loader->end(), "past the last");
  EXPECT_ERROR(++loader->end(), "past the last");
  auto first = loader->begin();
  EXPECT_ERROR(loader->begin(), "earlier iterator");
  loader->join();
  EXPECT_ERROR(loader->begin(), "join()");
  loader.reset();
  EXPECT_ERROR(*first, "outlived");
}

TEST(Loader, StreamDatasetIsAskedForCounts) {
  struct Ones : data::datasets::StreamDataset<Ones, Numbers> {
    Numbers get_batch(size_t count) override { return Numbers(count, 1); }
    std::optional<size_t> size() const override { return std::nullopt; }
  };
  const auto loader = make_data_loader(Ones(), data::samplers::StreamSampler(3), 2);
  EXPECT_EQ(epoch(loader), (Batches{{1, 1}, {1}}));
  EXPECT_ERROR(make_data_loader<data::samplers::StreamSampler>(Ones()), "its size");
}

// Chunk `c` holds `c + 2` numbers from `10 * c`.
struct Reader : data::datasets::ChunkDataReader<size_t> {
  using BatchType = Numbers;
  Numbers read_chunk(size_t chunk) override {
    TORCH_CHECK(chunk != broken, "chunk ", chunk, " is unreadable");
    Numbers items(chunk + 2);
    std::iota(items.begin(), items.end(), 10 * chunk);
    return items;
  }
  size_t chunk_count() override { return 3; }
  void reset() override {}

  size_t broken = SIZE_MAX;
};

template <class Sampler>
auto chunks(size_t preloaders, const Reader& reader = {}) {
  using namespace data::datasets;
  return make_shared_dataset<ChunkDataset<Reader, Sampler, Sampler>>(
      reader, Sampler(0), Sampler(0), ChunkDatasetOptions(preloaders, 4));
}

TEST(ChunkDataset, CutsChunksIntoBatchesEachEpoch) {
  const auto loader = make_data_loader(chunks<SequentialSampler>(2), 4);
  EXPECT_EQ(loader->begin()->size(), 4);
  EXPECT_EQ(epoch(loader), (Batches{{0, 1, 10, 11}, {12, 20, 21, 22}, {23}}));
  manual_seed(0);
  EXPECT_EQ(epoch(make_data_loader(chunks<data::samplers::RandomSampler>(1), 4)),
            (Batches{{21, 20, 23, 22}, {1, 0, 11, 12}, {10}}));
}

TEST(ChunkDataset, WorkersShareItThroughATransform) {
  const data::transforms::Collate<size_t> sum(
      [](const Numbers& items) { return std::accumulate(items.begin(), items.end(), size_t{0}); });
  const auto loader =
      make_data_loader(chunks<SequentialSampler>(2).map(sum), DataLoaderOptions(4).workers(3));
  for (int round = 0; round < 20; ++round)
    EXPECT_EQ(std::accumulate(loader->begin(), loader->end(), size_t{0}), 120);
}

TEST(ChunkDataset, FaultsReachTheCaller) {
  Reader reader;
  reader.broken = 1;
  auto set = chunks<SequentialSampler>(2, reader);
  EXPECT_ERROR(set->get_batch(), "reset()");
  EXPECT_ERROR(epoch(make_data_loader(set, 5)), "batches of 4");
  EXPECT_RAISES(WorkerException, epoch(make_data_loader(set, 4)), "chunk 1 is unreadable");
  EXPECT_ERROR(data::datasets::ChunkDatasetOptions(1, 4, 3), "cannot hold");
}

TEST(ChunkDataset, ResumesAfterTheChunksThatWereStarted) {
  auto first = chunks<SequentialSampler>(1);
  first->reset();
  std::stringstream file;
  torch::save(*first, file);
  auto second = chunks<SequentialSampler>(1);
  torch::load(*second, file);
  const auto loader = make_data_loader(second, 4);
  EXPECT_EQ(epoch(loader), (Batches{{10, 11, 12, 20}, {21, 22, 23}}));
  EXPECT_EQ(epoch(loader).size(), 3);
}

}  // namespace
}  // namespace torch::test
