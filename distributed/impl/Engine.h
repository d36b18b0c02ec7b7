/// \file
/// The part of a process group that differs between Gloo and NCCL.
#pragma once

#include <c10/core/Event.h>
#include <distributed/impl/Watchdog.h>

namespace c10d::impl {

/// What an engine is given to run.
struct Order {
  /// Its tensors are aliases that autograd and Python know nothing of.
  Collective collective;
  std::shared_ptr<Call> call;
  /// On a device: marks the work that was queued before the collective was started.
  std::optional<c10::Event> inputs_ready;
};

struct Outcome {
  int source = -1;  ///< Of a receive.
  /// On a device: the stream that the engine used.
  std::optional<c10::Stream> stream = {};
  /// Whether the work is only queued there. The engine then says when the Call has ended.
  bool is_queued = false;
};

/// Says that the connections are gone, and that the watchdog knows why.
struct CutOff : std::exception {};
/// A mismatch that an engine found for itself.
struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Engine : public Links {
 public:
  virtual const char* name() const = 0;
  /// Throws if the engine cannot run such a collective. It is called on the caller's thread.
  virtual void admit(const Collective& collective) = 0;
  /// Whether messages with different tags may pass each other.
  virtual bool has_tags() const = 0;
  /// These two run on a lane's thread. The timeout and the trace's event start between them.
  virtual void prepare(const Order& /*order*/) {}
  virtual Outcome run(const Order& order) = 0;
  /// Whether all the work that it has queued has ended.
  virtual bool is_idle() { return true; }
  /// Says whom a thread tells of a broken connection, before it unwinds.
  virtual void report_to(Watchdog& watchdog) = 0;
};

}  // namespace c10d::impl
