#include <c10/core/StreamGuard.h>
#include <c10/trace/Layers.h>
#include <c10/trace/Recorder.h>
#include <distributed/impl/Checks.h>
#include <distributed/impl/Job.h>

namespace trace = c10::impl::trace;

namespace c10d::impl {

Facts::Facts(const Collective& collective, const Roster& roster, int64_t sequence)
    : kind(collective.kind),
      group(roster.name),
      label(collective.label),
      sequence(sequence),
      rank(roster.global(roster.rank)),
      ranks(roster.size),
      peer(is_transfer(kind) && collective.root >= 0 ? roster.global(collective.root) : kAnyRank),
      tag(collective.tag) {
  for (const auto* list : {&collective.inputs, &collective.outputs}) {
    int64_t total = 0;
    for (const at::Tensor& tensor : *list) total += static_cast<int64_t>(tensor.nbytes());
    bytes = std::max(bytes, total);
  }
  if (const at::Tensor* tensor = any_tensor(collective)) device = tensor->device();
}

trace::Entry Facts::entry(const char* event_kind) const {
  trace::Entry entry(trace::kDistributedLayer, event_kind, name_of(kind));
  entry.add("group", group);
  if (is_transfer(kind)) {
    entry.add("peer", peer).add("tag", tag);
  } else {
    entry.add("sequence", sequence);
  }
  entry.add("rank", rank).add("ranks", ranks).add("bytes", bytes).add("device", device);
  if (!label.empty()) entry.add("label", label);
  return entry;
}

Job::Job(std::shared_ptr<Call> call, Facts facts, std::vector<at::Tensor> results)
    : call_(std::move(call)), facts_(std::move(facts)), results_(std::move(results)) {}

bool Job::wait(std::chrono::milliseconds timeout) {
  TORCH_CHECK_VALUE(timeout >= kUnsetTimeout, "a timeout cannot be negative");
  const trace::Span span([&] { return facts_.entry("collective_wait"); });
  if (call_->sequence == 0) call_->start_clock();
  const Time deadline = timeout == kUnsetTimeout ? kNever : deadline_after(timeout);
  std::unique_lock lock(mutex_);
  bool is_in_time = await(finished_, lock, deadline, [&] { return is_finished_; });
  if (is_in_time && deadline != kNever) {
    while (!has_left_the_device() && (is_in_time = Clock::now() < deadline))
      finished_.wait_for(lock, Duration(1));
  }
  TORCH_CHECK_WITH(DistBackendError, is_in_time, call_->description, " has not finished after ",
                   timeout.count(), " ms of waiting, and is still under way");
  if (error_) std::rethrow_exception(error_);
  if (end_) end_->block(c10::impl::current_stream(outcome_.stream->device()));
  return true;
}

bool Job::has_left_the_device() { return !end_ || end_->query(); }

bool Job::isCompleted() {
  const std::lock_guard lock(mutex_);
  return is_finished_ && has_left_the_device();
}

std::exception_ptr Job::exception() const {
  const std::lock_guard lock(mutex_);
  return error_;
}

int Job::sourceRank() const {
  const std::lock_guard lock(mutex_);
  TORCH_CHECK(outcome_.source >= 0, "only a receive that has finished has a source");
  return outcome_.source;
}

void Job::addCallback(std::function<void()> callback) {
  if (call_->sequence == 0) call_->start_clock();
  {
    const std::lock_guard lock(mutex_);
    if (!is_finished_) return callbacks_.push_back(std::move(callback));
  }
  run_callback(callback);
}

void Job::run_callback(const std::function<void()>& callback) const {
  std::optional<c10::StreamGuard> after_the_collective;
  if (outcome_.stream) after_the_collective.emplace(*outcome_.stream);
  callback();
}

std::function<void()> Job::finish(const Outcome& outcome, std::exception_ptr error) {
  std::unique_lock lock(mutex_);
  if (outcome.is_queued) end_.emplace(outcome.stream->device_type()).record(*outcome.stream);
  outcome_ = outcome;
  error_ = std::move(error);
  is_finished_ = true;
  std::vector<std::function<void()>> callbacks = std::move(callbacks_);
  lock.unlock();
  finished_.notify_all();
  if (callbacks.empty()) return nullptr;
  return [self = c10::intrusive_ptr<Job>::reclaim_copy(this), callbacks = std::move(callbacks)] {
    for (const auto& callback : callbacks) self->run_callback(callback);
  };
}

}  // namespace c10d::impl
