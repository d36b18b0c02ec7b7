#include <c10/trace/Recorder.h>
#include <c10/util/Exception.h>
#include <torch/data/detail/workers.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace torch::data::detail {

namespace trace = c10::impl::trace;

struct Workers::State {
  // [slots]
  enum class Stage : uint8_t { Queued, Running, Done };
  // A job keeps its place in the list from submit() to take(). That alone keeps the order.
  struct Slot {
    std::unique_ptr<Job> job;
    int64_t number;
    Stage stage = Stage::Queued;
    std::exception_ptr failure = nullptr;
  };
  // [slots]

  std::list<Slot>::iterator first_at(Stage stage) {
    return std::find_if(slots.begin(), slots.end(),
                        [&](const Slot& slot) { return slot.stage == stage; });
  }

  // [serve]
  void serve(size_t worker) {
    std::unique_lock lock(mutex);
    while (true) {
      job_queued.wait(lock, [&] { return ending || first_at(Stage::Queued) != slots.end(); });
      if (ending) return;
      Slot& slot = *first_at(Stage::Queued);
      slot.stage = Stage::Running;
      lock.unlock();
      try {
        trace::Span span;
        if (trace::enabled() && makes_batches) {
          span.open(trace::Entry(trace::Layer::Data, "batch", "load batch")
                        .add("batch", slot.number)
                        .add("worker", static_cast<int64_t>(worker)));
        }
        slot.job->run(worker);
      } catch (...) {
        slot.failure = std::current_exception();
      }
      lock.lock();
      slot.stage = Stage::Done;
      job_done.notify_one();
    }
  }
  // [serve]

  template <class Ready>
  void await(std::unique_lock<std::mutex>& lock, Ready ready) {
    // A longer time, such as milliseconds::max(), would overflow the clock's nanoseconds.
    constexpr std::chrono::years kForever{100};
    if (!timeout || *timeout > kForever) return job_done.wait(lock, ready);
    TORCH_CHECK(job_done.wait_for(lock, *timeout, ready), "DataLoader: timed out after waiting ",
                timeout->count(), " ms for a worker");
  }

  bool makes_batches = true;
  bool in_order = true;
  Timeout timeout;
  std::vector<std::thread> threads;

  std::mutex mutex;  // Guards the rest. A running job belongs to its worker.
  std::condition_variable job_queued;
  std::condition_variable job_done;
  std::list<Slot> slots;
  int64_t submitted = 0;
  bool ending = false;
};

Workers::Workers(size_t count, Product product, bool in_order, Timeout timeout)
    : state_(std::make_unique<State>()) {
  state_->makes_batches = product == Product::Batches;
  state_->in_order = in_order;
  state_->timeout = timeout;
  try {
    for (size_t worker = 0; worker < count; ++worker) {
      // The name is made here, where a lack of memory can still be thrown to somebody.
      const char* name = trace::intern(
          c10::str(state_->makes_batches ? "loader worker " : "chunk preloader ", worker));
      state_->threads.emplace_back([this, worker, name] {
        trace::name_thread(name);
        state_->serve(worker);
      });
    }
  } catch (const std::exception& error) {
    join();
    AT_ERROR("DataLoader: cannot start ", count, " workers: ", error.what());
  }
}

Workers::~Workers() { join(); }

void Workers::push(std::unique_ptr<Job> job) {
  const std::lock_guard lock(state_->mutex);
  TORCH_CHECK(!state_->ending, "DataLoader: join() has ended its workers");
  state_->slots.push_back({std::move(job), state_->submitted++});
  state_->job_queued.notify_one();
}

// [pop]
std::unique_ptr<Workers::Job> Workers::pop() {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  trace::Span span;
  if (trace::enabled() && state.makes_batches) {
    span.open(trace::Entry(trace::Layer::Data, "batch_wait", "wait for batch")
                  .add("batch", state.slots.front().number));
  }
  auto ready = state.slots.end();
  state.await(lock, [&] {
    ready = state.first_at(State::Stage::Done);
    return ready != state.slots.end() && (ready == state.slots.begin() || !state.in_order);
  });
  State::Slot slot = std::move(*ready);
  state.slots.erase(ready);
  if (slot.failure) throw WorkerException(slot.failure);
  return std::move(slot.job);
}
// [pop]

size_t Workers::pending() const {
  const std::lock_guard lock(state_->mutex);
  return state_->slots.size();
}

void Workers::cancel() {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  state.slots.remove_if([](const State::Slot& slot) { return slot.stage == State::Stage::Queued; });
  state.await(lock, [&] { return state.first_at(State::Stage::Running) == state.slots.end(); });
  state.slots.clear();
  state.submitted = 0;
}

void Workers::join() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->ending = true;
  }
  state_->job_queued.notify_all();
  for (std::thread& thread : state_->threads) thread.join();
  state_->threads.clear();
  state_->slots.clear();
}

struct Lock::Mutex : std::mutex {};

Lock::Lock() : mutex_(std::make_unique<Mutex>()) {}
Lock::~Lock() = default;
Lock::Held::Held(const Lock& lock) : lock_(lock) { lock_.mutex_->lock(); }
Lock::Held::~Held() { lock_.mutex_->unlock(); }

}  // namespace torch::data::detail
