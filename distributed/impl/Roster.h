/// \file
/// Who is in a group, and how its ranks first meet.
#pragma once

#include <distributed/Backend.h>
#include <distributed/Store.h>

namespace c10d::impl {

struct Roster {
  /// Throws unless these make sense.
  Roster(int rank, int size, const Backend::Options& options);

  /// The number in the whole job of the rank at `place` in the group.
  int64_t global(int64_t place) const;
  /// Such as "rank 3", or "rank 3 and rank 5". Errors go by numbers in the whole job.
  std::string named(const std::vector<int>& places) const;

  int rank;
  int size;
  std::string name;
  std::vector<uint64_t> global_ranks;
  std::chrono::milliseconds timeout;
};

/// Waits in the store for every rank, and names those that do not come. Returns whether they are
/// all on this machine.
bool meet(Store& store, const Roster& roster);

/// An address of this machine that others are likely to reach.
std::string outward_address(const Store& store);

}  // namespace c10d::impl
