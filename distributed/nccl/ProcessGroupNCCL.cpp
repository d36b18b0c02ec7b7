#include <c10/core/StreamGuard.h>
#include <c10/device/CUDAHooks.h>
#include <distributed/gloo/impl/Collectives.h>
#include <distributed/gloo/impl/MeshEngine.h>
#include <distributed/impl/Checks.h>
#include <distributed/nccl/ProcessGroupNCCL.h>
#include <distributed/nccl/impl/Collectives.h>
#include <gloo/broadcast.h>

#include <cstdio>
#include <map>

namespace c10d {
namespace impl {
namespace {

class NcclEngine final : public MeshEngine {
 public:
  NcclEngine(Store& store, const Roster& roster) : MeshEngine(store, roster, nullptr) {
    // NCCL reads this once, so only the group of all ranks may decide it.
    if (mesh_.is_one_machine() && roster.global_ranks.empty())
      setenv("NCCL_SOCKET_IFNAME", "lo", /*replace=*/0);
  }
  ~NcclEngine() override {
    for (const auto& [key, channel] : channels_)
      if (channel.comm != nullptr) nccl::api().CommDestroy(channel.comm);
  }

  const char* name() const override { return "nccl"; }
  bool has_tags() const override { return false; }

  void admit(const Collective& collective) override {
    const at::Tensor* const tensor = any_tensor(collective);
    if (tensor == nullptr) return;
    const c10::Device device = tensor->device();
    TORCH_CHECK_VALUE(device.is_cuda(), "NCCL takes tensors on a GPU, and not on ", device);
    TORCH_CHECK_VALUE(device == device_.value_or(device), "this rank of the group uses ", *device_,
                      ", and cannot also use ", device);
    TORCH_CHECK_VALUE(collective.kind != Kind::Receive || collective.root != kAnyRank,
                      "NCCL cannot receive from any rank; name the source");
    TORCH_CHECK_NOT_IMPLEMENTED(
        !c10::impl::cuda_hooks().is_capturing(c10::impl::current_stream(device)),
        "a CUDA graph cannot capture a collective");
    if (reduces(collective.kind)) nccl::check_reduction(tensor->scalar_type(), collective.op);
    device_ = device;
  }

  Outcome run(const Order& order) override {
    const Collective& collective = order.collective;
    if (collective.kind == Kind::Barrier) return barrier(*order.call);

    const c10::Device device = any_tensor(collective)->device();
    Channel& channel = channel_for(collective, device);
    const c10::StreamGuard on_own_stream(channel.stream);
    meet_and_connect(channel, collective, *order.call);

    // The kernel runs after the inputs are ready, and their memory is not reused until it has.
    order.inputs_ready->block(channel.stream);
    for (const auto* list : {&collective.inputs, &collective.outputs})
      for (const at::Tensor& tensor : *list) tensor.record_stream(channel.stream);
    nccl::Comm comm = nullptr;
    {
      const std::lock_guard lock(mutex_);
      comm = channel.comm;
      if (comm == nullptr) throw CutOff();
      ++channel.users;
    }
    const Leave leave{*this, channel};
    nccl::queue(collective, roster_, comm, channel.stream);

    Queued queued{order.call, c10::Event(c10::kCUDA)};
    queued.end.record(channel.stream);
    const std::lock_guard lock(mutex_);
    queued_.push_back(std::move(queued));
    const int source = collective.kind == Kind::Receive ? static_cast<int>(collective.root) : -1;
    return {source, channel.stream, /*is_queued=*/true};
  }

  bool is_idle() override {
    const std::lock_guard lock(mutex_);
    return queued_.empty();
  }

  std::string poll() override {
    const std::lock_guard lock(mutex_);
    for (const auto& [key, channel] : channels_) {
      nccl::Result state = nccl::kSuccess;
      if (channel.comm != nullptr) nccl::check(nccl::api().CommGetAsyncError(channel.comm, &state));
      if (state == nccl::kSuccess || state == nccl::kInProgress) continue;
      const std::vector<int> departed = closed();
      if (!departed.empty()) return blame_departed(departed, roster_).cause;
      return c10::str("on ", roster_.named({roster_.rank}), ", NCCL says \"",
                      nccl::api().GetErrorString(state), "\"");
    }
    queued_.remove_if([](const Queued& one) { return one.call->has_ended = one.end.query(); });
    return mesh_.poll();
  }

  void cut() override {
    mesh_.cut();
    std::unique_lock lock(mutex_);
    is_cut_ = true;
    // The program was told that these were under way, so no call of its own is left to throw.
    for (const Queued& one : std::exchange(queued_, {})) {
      std::fprintf(stderr, "Process group %s has failed, so the result of %s may be wrong.\n",
                   roster_.name.c_str(), one.call->description.c_str());
    }
    for (auto& [key, channel] : channels_) {
      // Aborting frees it, so a thread that is queueing gets a moment to finish. One that is stuck
      // there is what aborting is for.
      unused_.wait_for(lock, std::chrono::seconds(1), [&one = channel] { return one.users == 0; });
      if (channel.comm != nullptr) nccl::api().CommAbort(std::exchange(channel.comm, nullptr));
    }
  }

 private:
  // A communicator and its stream. Collectives share one. Each direction between two ranks has its
  // own, so that no send waits behind a receive, and none need be batched.
  struct Channel {
    c10::Stream stream;
    nccl::Comm comm = nullptr;
    bool is_connected = false;
    int users = 0;
  };
  struct Leave {
    ~Leave() {
      const std::lock_guard lock(engine.mutex_);
      --channel.users;
      engine.unused_.notify_all();
    }
    NcclEngine& engine;
    Channel& channel;
  };
  struct Queued {
    std::shared_ptr<Call> call;
    c10::Event end;
  };

  Channel& channel_for(const Collective& collective, c10::Device device) {
    std::pair key(Kind::AllReduce, int64_t{0});
    if (is_transfer(collective.kind)) key = {collective.kind, collective.root};
    const std::lock_guard lock(mutex_);
    if (const auto found = channels_.find(key); found != channels_.end()) return found->second;
    const auto* const runtime = c10::impl::getDeviceGuardImpl(c10::kCUDA);
    return channels_.emplace(key, Channel{runtime->getNewStream(device, /*priority=*/-1)})
        .first->second;
  }

  // Returns once the partners have made the same call. The first time, they also pass on the id by
  // which NCCL's ranks find each other.
  void meet_and_connect(Channel& channel, const Collective& collective, const Call& call) {
    const bool is_pair = is_transfer(collective.kind);
    const int rank = is_pair ? int{collective.kind == Kind::Receive} : roster_.rank;
    nccl::UniqueId id{};
    if (!channel.is_connected && rank == 0) nccl::check(nccl::api().GetUniqueId(&id));
    if (is_pair) {
      mesh_.transfer(call, collective.kind, collective.root, &id, sizeof id);
    } else {
      if (collective.kind == Kind::AllToAll) compare_shares(collective, call, mesh_, roster_);
      mesh_.barrier(call);
    }
    if (std::exchange(channel.is_connected, true)) return;

    if (!is_pair) {
      gloo::BroadcastOptions options(mesh_.context_for(call, /*step=*/2));
      options.setOutput(id.bytes, sizeof id);
      options.setRoot(0);
      gloo::broadcast(options);
    }
    nccl::Comm comm = nullptr;
    nccl::check(nccl::api().CommInitRank(&comm, is_pair ? 2 : roster_.size, id, rank));
    const std::lock_guard lock(mutex_);
    if (is_cut_) nccl::api().CommAbort(std::exchange(comm, nullptr));
    channel.comm = comm;
  }

  Outcome barrier(const Call& call) {
    std::unique_lock lock(mutex_);
    const auto found = channels_.find({Kind::AllReduce, 0});
    const auto stream =
        found == channels_.end() ? std::nullopt : std::optional(found->second.stream);
    lock.unlock();
    if (stream) stream->synchronize();
    mesh_.barrier(call);
    return {};
  }

  std::optional<c10::Device> device_;  // The group's lock guards it.

  std::mutex mutex_;
  std::condition_variable unused_;
  std::map<std::pair<Kind, int64_t>, Channel> channels_;
  std::list<Queued> queued_;
  bool is_cut_ = false;
};

// Loads NCCL too, so that its absence is reported before anybody is waited for.
const Backend::Options& checked(const c10::intrusive_ptr<ProcessGroupNCCL::Options>& options) {
  TORCH_CHECK_VALUE(options, "a process group's options cannot be null");
  nccl::api();
  return *options;
}

}  // namespace
}  // namespace impl

c10::intrusive_ptr<ProcessGroupNCCL::Options> ProcessGroupNCCL::Options::create() {
  auto options = c10::make_intrusive<Options>();
  options->timeout = std::chrono::minutes(10);
  return options;
}

ProcessGroupNCCL::ProcessGroupNCCL(c10::intrusive_ptr<Store> store, int rank, int size,
                                   const c10::intrusive_ptr<Options>& options)
    : Group(std::move(store), rank, size, impl::checked(options),
            [](Store& keys, const impl::Roster& roster) {
              return std::make_unique<impl::NcclEngine>(keys, roster);
            }) {}

}  // namespace c10d
