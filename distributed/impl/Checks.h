/// \file
/// What one rank can check of a collective alone, and what the ranks must agree on.
#pragma once

#include <distributed/impl/Roster.h>

namespace c10d::impl {

/// Such as "all_reduce".
const char* name_of(Kind kind);

inline bool is_transfer(Kind kind) { return kind == Kind::Send || kind == Kind::Receive; }
inline bool reduces(Kind kind) {
  return kind == Kind::AllReduce || kind == Kind::Reduce || kind == Kind::ReduceScatter;
}

/// Throws unless the arguments suit the collective and each other.
void check(const Collective& collective, const Roster& roster);

/// Any one of its tensors. They all have one dtype and one device. Null for a barrier.
const at::Tensor* any_tensor(const Collective& collective);
/// The tensors that it writes on this rank.
std::vector<at::Tensor> written_by(const Collective& collective, int rank);
/// How many elements of `tensors` are each rank's, if they are one for each or a single one.
std::vector<int64_t> shares_of(const std::vector<at::Tensor>& tensors,
                               const std::vector<int64_t>& splits, int size);

/// The call as an error shows it, such as "all_reduce(float32[2, 3], op=SUM)".
std::string describe(const Collective& collective, const Roster& roster);
/// The part of that which must be the same on all ranks. Dimensions of size 1 do not count, and a
/// message is known by its number of elements.
std::string signature_of(const Collective& collective, const Roster& roster);

}  // namespace c10d::impl
