/// \file
/// Which of several processes this is, as their launcher says in `RANK` and `WORLD_SIZE`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace glass::impl {

struct Rank {
  /// Nothing for a process that runs alone.
  static std::optional<Rank> of_this_process();

  int64_t number;
  int64_t world_size;
};

/// `path` with this process's rank in the place of `{rank}`. If it has none and `must_differ`, one
/// of several processes gets `run.rank1.json` for `run.json`.
std::string path_for_rank(std::string path, bool must_differ);

}  // namespace glass::impl
