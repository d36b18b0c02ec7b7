/// \file
/// Turns what is known of a stalled group into a sentence that names the rank at fault.
#pragma once

#include <distributed/impl/Call.h>
#include <distributed/impl/Roster.h>

namespace c10d::impl {

/// A rank's answer to a roll call.
struct Report {
  std::string to_text() const;
  static Report from_text(const std::string& text);

  size_t roll_call = 0;      ///< Which one it answers.
  int64_t sequence = 0;      ///< The last collective that it began.
  std::vector<int> unheard;  ///< The ranks whose pings do not reach it.
  std::string doing;         ///< Its oldest call in flight, if any.
};

struct Verdict {
  std::string cause;
  size_t absent = 0;  ///< How many ranks are not there to hear it.
};

/// For ranks whose connections have closed.
Verdict blame_departed(const std::vector<int>& departed, const Roster& roster);
/// For a call that ran out of time. `reports` has each rank's, if it gave one.
Verdict blame_for_timeout(const Call& call, const std::vector<std::optional<Report>>& reports,
                          const Roster& roster);
/// The same, on a rank that cannot reach the store and so knows only whom it does not hear.
Verdict blame_without_store(const std::string& store_error, const std::vector<int>& unheard,
                            const Roster& roster);
/// For two calls that should have been the same.
std::string show_both(int rank, const std::string& call, int other_rank,
                      const std::string& other_call, const Roster& roster);

}  // namespace c10d::impl
