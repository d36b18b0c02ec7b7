/// \file
/// What the backends share: checking a collective, numbering it, and giving it to a thread.
///
/// start() puts the collective on a lane (impl/Lanes.h), whose thread has the engine run it
/// (impl/Engine.h) and then finishes its Work (impl/Job.h). A watchdog looks on (impl/Watchdog.h).
#pragma once

#include <distributed/Backend.h>
#include <distributed/Store.h>

#include <memory>

namespace c10d::impl {

class Engine;
struct Roster;

class Group : public Backend {
 public:
  ~Group() override;

  int getRank() const override;
  int getSize() const override;
  std::string getBackendName() const override;
  void shutdown() override;
  void abort() override;
  Started start(Collective collective) override;

 protected:
  using MakeEngine = std::function<std::unique_ptr<Engine>(Store&, const Roster&)>;

  /// Blocks until every rank has joined.
  Group(c10::intrusive_ptr<Store> store, int rank, int size, const Options& options,
        const MakeEngine& make_engine);

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace c10d::impl
