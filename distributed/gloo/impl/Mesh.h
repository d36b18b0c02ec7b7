/// \file
/// Gloo's connections between every two ranks of a group, wrapped so that the watchdog can see and
/// stop whatever waits on them.
///
/// Gloo's algorithms get their buffers from a context. context_for() makes one whose buffers pass
/// everything on to Gloo's own, with two changes: the call's hash goes into each message's label,
/// and a wait lasts until the watchdog ends it. See Note [Faults cost nothing until a call stalls].
#pragma once

#include <distributed/impl/Watchdog.h>
#include <gloo/context.h>
#include <gloo/transport/device.h>

#include <set>

namespace c10d::impl {

class SpinBrake;

class Mesh final : public Links {
 public:
  /// Meets the other ranks and connects to them. Without a `device`, it picks an address.
  Mesh(Store& store, const Roster& roster, std::shared_ptr<gloo::transport::Device> device);
  ~Mesh() override;

  bool is_one_machine() const { return is_one_machine_; }
  void report_to(Watchdog& watchdog) { watchdog_ = &watchdog; }

  /// A context whose messages meet only those of an equal call. `step` tells apart its parts.
  std::shared_ptr<gloo::Context> context_for(const Call& call, int step = 0);
  /// Sends or receives one message, and returns the peer. `peer` may be kAnyRank.
  int transfer(const Call& call, Kind kind, int64_t peer, void* data, size_t bytes);
  void barrier(const Call& call);

  std::string poll() override;
  std::vector<int> closed() override;
  void ping() override;
  std::vector<int> unheard_since(Time time) override;
  void cut() override;

 private:
  class Buffer;
  class Transport;
  class Context;
  struct Peer;

  bool is_closed(int rank);

  const Roster roster_;
  const bool is_one_machine_;
  std::shared_ptr<gloo::Context> context_;
  std::unique_ptr<SpinBrake> brake_;
  std::vector<Peer> peers_;
  Time last_ping_;
  Watchdog* watchdog_ = nullptr;

  std::mutex mutex_;
  std::set<Buffer*> waiting_;
  std::atomic<bool> is_cut_ = false;
};

}  // namespace c10d::impl
