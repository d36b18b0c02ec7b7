/// \file
/// Threads that work ahead of a loop, and hand their results back in the order of asking.
///
/// The loaders are templates, but all their threading is here, compiled once. One thread at a time
/// may call a Workers. Its owner bounds the work in hand, by submitting one job for each that it
/// takes.
///
/// In PyTorch: `DataShuttle` and `OrderedSequencer`, in torch/data/detail.
#pragma once

#include <torch/data/worker_exception.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

namespace torch::data::detail {

class Workers {
 public:
  using Timeout = std::optional<std::chrono::milliseconds>;

  /// What the threads make. A trace names them by it, and reports each batch.
  enum class Product : uint8_t { Batches, Chunks };

  /// Starts `count` threads.
  Workers(size_t count, Product product, bool in_order = true, Timeout timeout = {});
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Queues `body(worker)` for whichever thread is free first.
  template <class Body>
  void submit(Body body) {
    using Value = decltype(body(size_t()));
    struct Call final : JobFor<Value> {
      explicit Call(Body&& given) : work(std::move(given)) {}
      void run(size_t worker) override { this->value.emplace(work(worker)); }
      Body work;
    };
    push(std::unique_ptr<Job>(new Call(std::move(body))));
  }
  /// Waits for the next result, which must be a `Value`. Throws a WorkerException if its job threw.
  template <class Value>
  Value take() {
    return *std::move(static_cast<JobFor<Value>&>(*pop()).value);
  }
  /// How many jobs have been submitted and not taken.
  size_t pending() const;
  /// Drops all jobs, and waits for those that are running. Throws if that times out.
  void cancel();
  /// Drops all jobs, and ends the threads for good, however long that takes.
  void join();

 private:
  struct Job {
    virtual ~Job() = default;
    virtual void run(size_t worker) = 0;
  };
  template <class Value>
  struct JobFor : Job {
    std::optional<Value> value;
  };
  struct State;

  void push(std::unique_ptr<Job> job);
  std::unique_ptr<Job> pop();

  std::unique_ptr<State> state_;
};

/// A mutex that keeps `<mutex>` out of users' builds.
class Lock {
 public:
  Lock();
  ~Lock();

  class Held {
   public:
    explicit Held(const Lock& lock);
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held();

   private:
    const Lock& lock_;
  };

 private:
  struct Mutex;
  std::unique_ptr<Mutex> mutex_;
};

}  // namespace torch::data::detail
