// The layer as a libtorch program sees it. Ranks are threads here; tests/python/process_groups has
// processes, and the faults.
#include <ATen/ATen.h>
#include <gtest/gtest.h>

#include <thread>
#include <torch/csrc/distributed/c10d/HashStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

namespace {

using Tensors = std::vector<at::Tensor>;
constexpr int kRanks = 3;

void on_ranks(const c10::intrusive_ptr<c10d::Store>& store,
              const std::function<void(c10d::Backend&, int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(kRanks);
  for (int rank = 0; rank < kRanks; ++rank) {
    threads.emplace_back([&, rank] {
      auto options = c10d::ProcessGroupGloo::Options::create(std::chrono::minutes(2));
      options->devices.push_back(c10d::ProcessGroupGloo::createDeviceForHostname("127.0.0.1"));
      c10d::ProcessGroupGloo group(store, rank, kRanks, options);
      work(group, rank);
    });
  }
}

TEST(ProcessGroup, RunsLibtorchsCalls) {
  const c10d::TCPStoreOptions server{.port = 0, .isServer = true};
  on_ranks(c10::make_intrusive<c10d::TCPStore>("localhost", server),
           [](c10d::Backend& group, int rank) {
             Tensors own = {at::full({2}, rank + 1.0)};
             std::vector<Tensors> all = {at::zeros({kRanks, 2}).unbind()};
             group.allgather(all, own)->wait();
             EXPECT_TRUE(at::stack(all[0]).select(1, 0).equal(at::arange(1.0, 4.0)));

             const at::Tensor share = at::empty({2});
             group.reduce_scatter({share}, all)->wait();
             EXPECT_TRUE(share.equal(own[0] * kRanks));

             c10d::AllreduceOptions product;
             product.reduceOp = c10d::ReduceOp::PRODUCT;
             group.allreduce(own, product)->wait();
             EXPECT_EQ(own[0][1].item<float>(), 6);

             const auto received = group.recvAnysource(own, 7);
             group.send({share}, (rank + 1) % kRanks, 7)->wait();
             received->wait();
             EXPECT_EQ(own[0][0].item<float>(), kRanks * (received->sourceRank() + 1));
             EXPECT_THROW(group.allreduce({own[0], share}), c10::ValueError);
             group.barrier();  // Destroying the group waits for it.
           });
}

TEST(ProcessGroup, AMismatchWritesNothingAndFailsEveryRank) {
  on_ranks(c10::make_intrusive<c10d::HashStore>(), [](c10d::Backend& group, int rank) {
    const at::Tensor whole = at::full({1000}, rank + 1.0);
    const auto work = group.broadcast({whole.narrow(0, 0, rank == 0 ? 1000 : 10)});
    EXPECT_THROW(work->wait(), c10::DistBackendError);
    EXPECT_FALSE(work->isSuccess());
    EXPECT_TRUE(whole.eq(rank + 1).all().item<bool>());
    EXPECT_THROW(group.barrier(), c10::DistBackendError);
  });
}

}  // namespace
