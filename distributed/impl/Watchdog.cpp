#include <distributed/impl/Watchdog.h>

#include <sstream>

namespace c10d::impl {
namespace {

using namespace std::chrono_literals;
using Verb = StoreRequest::Verb;

// Ranks only append to this key: a '?' for each roll call, and verdicts, of which the first counts.
// A verdict is '!', the number of absent ranks, a space, the cause, and a zero byte.
constexpr const char* kAlarmKey = "alarm";
// How many ranks have had the verdict.
constexpr const char* kHeardKey = "heard";

// A roll call needs a tick each for the others to notice it, to ping, to hear and to report.
constexpr int kFewestTicksForRollCall = 6;
constexpr int kMostTicksForRollCall = 50;

std::optional<Verdict> verdict_in(const std::string& alarm) {
  const size_t start = alarm.find('!');
  if (start == std::string::npos) return std::nullopt;
  std::istringstream text(alarm.substr(start + 1));
  Verdict verdict;
  text >> verdict.absent;
  std::getline(text.ignore(), verdict.cause, '\0');
  return verdict;
}

std::string report_key(int rank) { return c10::str("report/", rank); }

}  // namespace

Watchdog::Watchdog(Roster roster, c10::intrusive_ptr<Store> store, Links& links)
    : roster_(std::move(roster)),
      tick_(100ms * (1 + roster_.size / 128)),
      links_(links),
      store_(std::move(store)),
      thread_([this] { run(); }) {}

Watchdog::~Watchdog() { stop(); }

void Watchdog::watch(std::shared_ptr<Call> call) {
  const std::lock_guard lock(mutex_);
  if (!failure_) arrivals_.push_back({std::move(call)});
}

void Watchdog::begin(Call& call) {
  call.started = Clock::now();
  if (call.sequence == 0) return;
  sequence_ = call.sequence;
  call.start_clock();
}

std::string Watchdog::fail(const std::string& cause, bool asks_who) {
  std::unique_lock lock(mutex_);
  if (!complaint_) complaint_ = {cause, asks_who};
  changed_.notify_all();
  changed_.wait(lock, [&] { return failure_.has_value(); });
  return *failure_;
}

std::optional<std::string> Watchdog::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Watchdog::stop() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(is_stopping_, true)) return;
    changed_.notify_all();
  }
  thread_.join();
  store_.reset();
  settle(c10::str("process group ", roster_.name, " has been shut down"));
}

void Watchdog::settle(std::string message) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(message);
  changed_.notify_all();
}

void Watchdog::run() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, tick_, [&] { return is_stopping_ || complaint_; });
    if (is_stopping_ && !complaint_) return;
    watched_.splice(watched_.end(), arrivals_);
    const std::optional<Complaint> complaint = complaint_;
    lock.unlock();
    try {
      if (std::optional<Verdict> verdict = tick(complaint)) return announce(std::move(*verdict));
    } catch (const std::exception& error) {
      return announce({error.what()});
    }
  }
}

std::optional<std::string> Watchdog::ask(const StoreRequest& request) {
  if (!store_error_.empty()) return std::nullopt;
  try {
    // A store that has gone silent must not make the error late.
    Time soonest = Clock::now() + 10 * tick_;
    for (const Watched& one : watched_) soonest = std::min(soonest, one.call->deadline.load());
    return store_->ask(request, std::max(left_until(soonest), 3 * tick_));
  } catch (const c10::Error& error) {
    store_error_ = error.msg();
    return std::nullopt;
  }
}

std::optional<Verdict> Watchdog::tick(const std::optional<Complaint>& complaint) {
  // Connections are looked at before the store. See Note [Faults cost nothing until a call stalls].
  const bool asks_who = complaint && complaint->asks_who;
  const std::vector<int> departed = asks_who ? await_departed() : std::vector<int>();
  store_error_.clear();
  const std::string alarm = ask({Verb::Find, kAlarmKey}).value_or("");
  if (std::optional<Verdict> verdict = verdict_in(alarm)) return verdict;
  if (!departed.empty()) {
    Verdict verdict = blame_departed(departed, roster_);
    // They may have had the error first, and no store to leave it in.
    if (!store_error_.empty()) verdict.cause += ", and " + store_error_;
    return verdict;
  }
  if (complaint) return Verdict{complaint->cause};
  if (std::string error = links_.poll(); !error.empty()) return Verdict{std::move(error)};

  watched_.remove_if([&](const Watched& one) {
    if (!one.call->has_ended) return false;
    if (!one.offered_under.empty()) ask({Verb::Delete, one.offered_under});
    if (one.call.get() == asked_about_) asked_about_ = nullptr;
    return true;
  });
  const Call* most_urgent = nullptr;
  for (Watched& one : watched_) {
    if (one.call->started.load() < Clock::now() - tick_)
      if (std::optional<Verdict> mismatch = compare_with_partners(one)) return mismatch;
    if (one.call->deadline.load() < (most_urgent ? most_urgent->deadline.load() : kNever))
      most_urgent = one.call.get();
  }
  answer_roll_call(alarm);
  return most_urgent != nullptr ? check_deadline(*most_urgent, alarm) : std::nullopt;
}

// A connection fails what waits on it one by one, so the complaint may come before it shows.
std::vector<int> Watchdog::await_departed() {
  const Time patience = Clock::now() + 10 * tick_;
  while (links_.closed().empty() && Clock::now() < patience) std::this_thread::sleep_for(1ms);
  return links_.closed();
}

std::optional<Verdict> Watchdog::compare_with_partners(Watched& watched) {
  if (watched.has_offered) return std::nullopt;
  const Call& call = *watched.call;
  const std::string mine = c10::str(roster_.rank, "\n", call.signature, "\n", call.description);
  for (const std::string& key : call.meeting_keys()) {
    if (call.has_ended) break;  // The key may be the next message's.
    const auto first =
        call.only_reads ? ask({Verb::Find, key}) : ask({Verb::CompareSet, key, mine});
    if (!first) continue;
    watched.has_offered = !call.only_reads;
    if (*first == mine) watched.offered_under = key;

    std::istringstream lines(*first);
    int rank = -1;
    std::string signature;
    std::string description;
    std::getline(std::getline((lines >> rank).ignore(), signature), description, '\0');
    if (signature == call.signature || rank < 0 || rank >= roster_.size) continue;
    const std::string place =
        call.sequence == 0 ? "" : c10::str("at collective ", call.sequence, ", ");
    return Verdict{place + show_both(roster_.rank, call.description, rank, description, roster_)};
  }
  return std::nullopt;
}

void Watchdog::answer_roll_call(const std::string& alarm) {
  const Time now = Clock::now();
  // Without the store there is no roll call, but stalled ranks can still find each other.
  const bool is_lost = !store_error_.empty() && !watched_.empty();
  if (alarm.size() > roll_calls_seen_ || is_lost) {
    roll_calls_seen_ = std::max(roll_calls_seen_, alarm.size());
    if (now > pinging_until_) pinging_since_ = now;
    pinging_until_ = now + 2 * kMostTicksForRollCall * tick_;
  }
  if (now > pinging_until_) return;
  links_.ping();
  const std::string report = own_report().to_text();
  if (report != last_report_) ask({Verb::Set, report_key(roster_.rank), report});
  if (store_error_.empty()) last_report_ = report;
}

Report Watchdog::own_report() {
  const Time since = std::max(pinging_since_, Clock::now() - 20 * tick_);
  return {roll_calls_seen_, sequence_, links_.unheard_since(since),
          watched_.empty() ? "" : watched_.front().call->description};
}

std::optional<Verdict> Watchdog::check_deadline(const Call& call, const std::string& alarm) {
  const Time now = Clock::now();
  const Duration shortest = kFewestTicksForRollCall * tick_;
  const Duration lead = std::clamp(call.timeout / 2, shortest, kMostTicksForRollCall * tick_);
  if (now < call.deadline.load() - lead) return std::nullopt;
  if (asked_about_ != &call) {
    asked_about_ = &call;
    asked_at_ = now;
    own_roll_call_ = alarm.size() + 1;
    ask({Verb::Append, kAlarmKey, "?"});
  }
  if (now < std::max(call.deadline.load(), asked_at_ + shortest)) return std::nullopt;

  Verdict verdict = judge_timeout(call);
  if (call.has_ended) return std::nullopt;
  const std::string number =
      call.sequence == 0 ? "" : c10::str(", collective ", call.sequence, ",");
  verdict.cause +=
      c10::str(". So ", call.description, number, " timed out after ", call.timeout.count(), " ms");
  return verdict;
}

Verdict Watchdog::judge_timeout(const Call& call) {
  const std::vector<int> departed = links_.closed();
  std::vector<std::optional<Report>> reports(roster_.size);
  for (int rank = 0; rank < roster_.size; ++rank) {
    Report report = Report::from_text(ask({Verb::Find, report_key(rank)}).value_or(""));
    std::erase_if(report.unheard, [&](int peer) { return peer < 0 || peer >= roster_.size; });
    if (report.roll_call >= own_roll_call_) reports[rank] = std::move(report);
  }
  reports[roster_.rank] = own_report();
  // Without the store, a rank that closed its connections may only have timed out first.
  if (!store_error_.empty())
    return blame_without_store(store_error_, reports[roster_.rank]->unheard, roster_);
  return departed.empty() ? blame_for_timeout(call, reports, roster_)
                          : blame_departed(departed, roster_);
}

void Watchdog::announce(Verdict verdict) {
  watched_.clear();
  const auto published = [&] { return verdict_in(ask({Verb::Find, kAlarmKey}).value_or("")); };
  if (!published())
    ask({Verb::Append, kAlarmKey, c10::str("!", verdict.absent, " ", verdict.cause) + '\0'});
  verdict = published().value_or(verdict);

  links_.cut();

  // This process may serve the store, and exit as soon as it has the error.
  const auto present = static_cast<int64_t>(roster_.size - verdict.absent);
  const Time patience = Clock::now() + 5 * tick_;
  auto heard = ask({Verb::Add, kHeardKey, "1"});
  while (heard && std::atoll(heard->c_str()) < present && Clock::now() < patience) {
    std::this_thread::sleep_for(tick_ / 10);
    heard = ask({Verb::Find, kHeardKey});
  }
  settle(c10::str("process group ", roster_.name, " has failed: ", verdict.cause));
}

}  // namespace c10d::impl
