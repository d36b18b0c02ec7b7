/// \file
/// The thread that turns a group's hang into an error which names its cause.
///
/// Note [Faults cost nothing until a call stalls]
/// Every message is labelled with a hash of its call's signature and number. Ranks that disagree
/// about a call therefore exchange no data: they stall, as they do when a rank hangs or a link is
/// cut. The rest happens in the store, and only for calls that have stalled:
///
/// 1. Each stalled rank offers its call under a key for that call's number. Whoever finds a
///    different call there has found a mismatch.
/// 2. Shortly before a timeout, the rank holds a roll call. Every watchdog pings its peers, and
///    reports whom it does not hear and how far it has come. Blame.h reads the reports.
/// 3. The first verdict goes into the store, and every rank fails with it. Connections are closed
///    only after that, so a closed one with no verdict means that its rank has died.
///
/// A watchdog otherwise reads one key ten times a second, and less often in a large group.
#pragma once

#include <distributed/impl/Blame.h>

#include <list>
#include <thread>

namespace c10d::impl {

/// What the watchdog needs of the connections. It calls these on its own thread.
class Links {
 public:
  virtual ~Links() = default;
  /// Called at every tick. Returns an error that no waiting thread would see, or "".
  virtual std::string poll() = 0;
  virtual std::vector<int> closed() = 0;
  /// Keeps pings going to and fro, as long as the peers call it too.
  virtual void ping() = 0;
  virtual std::vector<int> unheard_since(Time time) = 0;
  /// Closes them all, and makes every wait throw.
  virtual void cut() = 0;
};

/// Any thread may call any member.
class Watchdog {
 public:
  Watchdog(Roster roster, c10::intrusive_ptr<Store> store, Links& links);
  Watchdog(const Watchdog&) = delete;
  ~Watchdog();

  /// Watches a call until it has ended.
  void watch(std::shared_ptr<Call> call);
  /// Notes that its turn has come.
  void begin(Call& call);

  /// Fails the group, unless it has failed, and returns the message once the others have had it.
  /// If `asks_who`, `cause` is only a symptom, and a rank that has gone is blamed in its place.
  std::string fail(const std::string& cause, bool asks_who);
  /// The message, if the group has failed.
  std::optional<std::string> failure();
  /// Fails the calls that remain, without telling the other ranks, and lets go of the store.
  void stop();

 private:
  struct Watched {
    std::shared_ptr<Call> call;
    std::string offered_under = {};
    bool has_offered = false;
  };
  struct Complaint {
    std::string cause;
    bool asks_who;
  };

  void run();
  std::optional<Verdict> tick(const std::optional<Complaint>& complaint);
  std::vector<int> await_departed();
  std::optional<Verdict> compare_with_partners(Watched& watched);
  std::optional<Verdict> check_deadline(const Call& call, const std::string& alarm);
  Verdict judge_timeout(const Call& call);
  void answer_roll_call(const std::string& alarm);
  Report own_report();
  void announce(Verdict verdict);
  void settle(std::string message);
  /// Asks the store. If it cannot be reached, notes why, and gives nothing until the next tick.
  std::optional<std::string> ask(const StoreRequest& request);

  const Roster roster_;
  const Duration tick_;
  Links& links_;
  std::atomic<int64_t> sequence_ = 0;

  // The watchdog's thread alone uses these.
  c10::intrusive_ptr<Store> store_;
  std::list<Watched> watched_;
  std::string store_error_;
  size_t roll_calls_seen_ = 0;
  Time pinging_since_ = kNever;
  Time pinging_until_;
  std::string last_report_;
  const Call* asked_about_ = nullptr;
  Time asked_at_;
  size_t own_roll_call_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Watched> arrivals_;
  std::optional<Complaint> complaint_;
  std::optional<std::string> failure_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace c10d::impl
