#include <c10/core/InferenceMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/trace/Layers.h>
#include <c10/trace/Recorder.h>
#include <distributed/Group.h>
#include <distributed/impl/Checks.h>
#include <distributed/impl/ForkSafe.h>
#include <distributed/impl/Job.h>
#include <distributed/impl/Lanes.h>

namespace trace = c10::impl::trace;

namespace c10d::impl {
namespace {

using namespace std::chrono_literals;

// A lane's key is one of these, a peer and a tag.
enum Traffic : int64_t { kCollectives, kSends, kReceives };

// The caller may rebind or resize its tensors, and autograd and dispatch modes must not see what a
// lane does to them. Asking for the bytes runs whatever torch.compile has put off.
void make_private(std::vector<at::Tensor>& tensors) {
  const c10::impl::ForceDispatchKeyGuard plain({});
  for (at::Tensor& tensor : tensors) {
    static_cast<void>(tensor.storage().data());
    tensor = tensor.data();
  }
}

}  // namespace

class Group::State : public std::enable_shared_from_this<State> {
 public:
  State(c10::intrusive_ptr<Store> store, Roster members, const MakeEngine& make_engine)
      : roster(std::move(members)),
        engine_(make_engine(*store, roster)),
        watchdog_(roster, std::move(store), *engine_),
        lanes_(std::make_shared<Lanes>(c10::str(engine_->name(), " ", roster.name))) {
    name = engine_->name();
    engine_->report_to(watchdog_);
  }

  Started start(Collective collective);
  void leave(bool is_orderly);

  const Roster roster;
  const pid_t process = getpid();
  std::string name;

 private:
  std::function<void()> run(Order& order, Job& job, const Lanes::Key& lane);
  std::vector<std::string> keys_of_next_message(const Lanes::Key& lane);

  std::unique_ptr<Engine> engine_;
  Watchdog watchdog_;
  const std::shared_ptr<Lanes> lanes_;

  std::mutex mutex_;
  bool is_leaving_ = false;
  int64_t sequence_ = 0;
  std::map<Lanes::Key, int64_t> messages_;  // How many have passed.
};

Backend::Started Group::State::start(Collective collective) {
  const Kind kind = collective.kind;
  TORCH_CHECK(process == getpid(), name_of(kind),
              ": a forked child cannot use its parent's process group");
  check(collective, roster);
  if (const std::optional<std::string> failure = watchdog_.failure())
    C10_THROW_ERROR(DistBackendError, *failure);

  auto call = std::make_shared<Call>();
  call->description = describe(collective, roster);
  call->signature = signature_of(collective, roster);
  call->timeout = collective.timeout == kUnsetTimeout ? roster.timeout : collective.timeout;
  std::vector<at::Tensor> results =
      collective.outputs.empty() ? collective.inputs : collective.outputs;
  make_private(collective.inputs);
  make_private(collective.outputs);

  const auto order = std::make_shared<Order>(Order{std::move(collective), call, std::nullopt});
  const Collective& ordered = order->collective;

  // The lock makes the order of the numbers that of the lane.
  const std::lock_guard lock(mutex_);
  TORCH_CHECK_WITH(DistBackendError, !is_leaving_, "process group ", roster.name,
                   " has been shut down");
  engine_->admit(ordered);
  // On a device the inputs may not have been computed yet.
  if (const at::Tensor* tensor = any_tensor(ordered); tensor && !tensor->device().is_cpu()) {
    const c10::Device device = tensor->device();
    order->inputs_ready.emplace(device.type()).record(c10::impl::current_stream(device));
  }
  Lanes::Key lane{kCollectives, 0, 0};
  if (is_transfer(kind)) {
    lane = {kind == Kind::Send ? kSends : kReceives, ordered.root,
            engine_->has_tags() ? ordered.tag : 0};
    call->peer = ordered.root;
    call->only_reads = kind == Kind::Receive;
    call->meeting_keys = [this, lane] { return keys_of_next_message(lane); };
  } else {
    call->sequence = ++sequence_;
    call->meeting_keys = [number = sequence_] { return std::vector{c10::str("call/", number)}; };
  }
  auto job =
      c10::make_intrusive<Job>(call, Facts(ordered, roster, call->sequence), std::move(results));
  if (trace::enabled()) trace::record(job->facts().entry("collective_issue").add_call_site());
  watchdog_.watch(call);
  lanes_->submit(lane, [self = shared_from_this(), order, job, lane] {
    return self->run(*order, *job, lane);
  });
  return job;
}

std::function<void()> Group::State::run(Order& order, Job& job, const Lanes::Key& lane) {
  Outcome outcome;
  std::optional<std::string> failure = watchdog_.failure();
  if (!failure) {
    try {
      engine_->prepare(order);
      const trace::Span span([&] { return job.facts().entry("collective"); });
      const c10::InferenceMode may_write_any_tensor;
      watchdog_.begin(*order.call);
      outcome = engine_->run(order);
    } catch (const Mismatch& mismatch) {
      failure = watchdog_.fail(mismatch.what(), /*asks_who=*/false);
    } catch (const std::exception& error) {
      // The others are in this collective, or will be, and cannot finish it without this rank.
      failure = watchdog_.fail(c10::str(roster.named({roster.rank}), " could not finish ",
                                        order.call->description, ": ", error.what()),
                               /*asks_who=*/false);
    }
  }
  if (!outcome.is_queued) order.call->has_ended = true;
  if (lane[0] != kCollectives && !failure) {
    const std::lock_guard lock(mutex_);
    ++messages_[{lane[0], lane[0] == kSends ? lane[1] : outcome.source, lane[2]}];
  }
  order.collective = {};  // Whoever has waited may count on the memory being theirs alone.
  if (!failure) return job.finish(outcome, nullptr);
  return job.finish({}, std::make_exception_ptr(c10::DistBackendError(C10_HERE, *failure)));
}

// Both ends count the messages between them, and so agree on a name for the next.
std::vector<std::string> Group::State::keys_of_next_message(const Lanes::Key& lane) {
  const auto [traffic, wanted, tag] = lane;
  const std::lock_guard lock(mutex_);
  std::vector<std::string> keys;
  for (int peer = 0; peer < roster.size; ++peer) {
    if (peer == roster.rank || (wanted != kAnyRank && wanted != peer)) continue;
    const auto passed = messages_.find({traffic, peer, tag});
    keys.push_back(c10::str("message/", traffic == kSends ? roster.rank : peer, "/",
                            traffic == kSends ? peer : roster.rank, "/", tag, "/",
                            passed == messages_.end() ? 0 : passed->second));
  }
  return keys;
}

void Group::State::leave(bool is_orderly) {
  if (process != getpid()) return;
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(is_leaving_, true)) return;
  }
  const auto lanes_of = [](Traffic traffic) {
    return [traffic](const Lanes::Key& lane) { return lane[0] == traffic; };
  };
  std::exception_ptr interrupt;
  try {
    if (is_orderly) {
      // The watchdog ends these. A send that nobody waited for gets a moment, and a receive none.
      lanes_->drain(lanes_of(kCollectives), kNever);
      lanes_->drain(lanes_of(kSends), deadline_after(5s));
      while (!engine_->is_idle() && !watchdog_.failure()) std::this_thread::sleep_for(1ms);
    }
  } catch (const std::exception&) {
    interrupt = std::current_exception();
  }
  if (!is_orderly || interrupt)
    watchdog_.fail(roster.named({roster.rank}) + " has aborted it", /*asks_who=*/false);
  watchdog_.stop();

  const auto every_lane = [](const Lanes::Key& /*lane*/) { return true; };
  if (!lanes_->drain(every_lane, Clock::now())) engine_->cut();
  if (lanes_->drain(every_lane, deadline_after(10s))) engine_.reset();
  lanes_->close();
  if (interrupt) std::rethrow_exception(interrupt);
}

Group::Group(c10::intrusive_ptr<Store> store, int rank, int size, const Options& options,
             const MakeEngine& make_engine) {
  TORCH_CHECK_VALUE(store, "a process group needs a store");
  state_ = make_fork_safe<State>(std::move(store), Roster(rank, size, options), make_engine);
}

Group::~Group() {
  try {
    state_->leave(/*is_orderly=*/std::uncaught_exceptions() == 0);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): Ctrl-C only cut the wait short
  }
}

int Group::getRank() const { return state_->roster.rank; }
int Group::getSize() const { return state_->roster.size; }
std::string Group::getBackendName() const { return state_->name; }
void Group::shutdown() { state_->leave(/*is_orderly=*/true); }
void Group::abort() { state_->leave(/*is_orderly=*/false); }
Backend::Started Group::start(Collective collective) {
  return state_->start(std::move(collective));
}

}  // namespace c10d::impl
