/// \file
/// The Work of both backends.
#pragma once

#include <c10/trace/Entry.h>
#include <distributed/Work.h>
#include <distributed/impl/Engine.h>

namespace c10d::impl {

/// What a trace says of a collective.
struct Facts {
  Facts(const Collective& collective, const Roster& roster, int64_t sequence);
  c10::impl::trace::Entry entry(const char* kind) const;

  Kind kind;
  std::string group;
  std::string label;
  int64_t sequence;
  int64_t rank;
  int64_t ranks;
  int64_t peer;
  int64_t tag;
  int64_t bytes = 0;
  c10::Device device = c10::kCPU;
};

class Job final : public Work {
 public:
  Job(std::shared_ptr<Call> call, Facts facts, std::vector<at::Tensor> results);

  bool wait(std::chrono::milliseconds timeout) override;
  bool isCompleted() override;
  std::exception_ptr exception() const override;
  std::vector<at::Tensor> result() override { return results_; }
  int sourceRank() const override;
  void addCallback(std::function<void()> callback) override;

  const Facts& facts() const { return facts_; }
  /// Wakes the waiters. Returns what runs the callbacks, or null if there are none.
  std::function<void()> finish(const Outcome& outcome, std::exception_ptr error);

 private:
  void run_callback(const std::function<void()>& callback) const;
  bool has_left_the_device();

  const std::shared_ptr<Call> call_;
  const Facts facts_;
  const std::vector<at::Tensor> results_;

  mutable std::mutex mutex_;
  std::condition_variable finished_;
  bool is_finished_ = false;
  Outcome outcome_;
  std::optional<c10::Event> end_;  ///< If the work was queued on a device.
  std::exception_ptr error_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace c10d::impl
