/// \file
/// Each collective as calls of Gloo's algorithms, on the host's memory.
#pragma once

#include <distributed/gloo/impl/Mesh.h>

namespace c10d::impl {

/// Blocks until it is done. Returns the source, for a receive.
int run_on_gloo(const Collective& collective, const Call& call, Mesh& mesh, const Roster& roster);

/// Throws a Mismatch unless each rank of an all-to-all expects what the others send it.
void compare_shares(const Collective& collective, const Call& call, Mesh& mesh,
                    const Roster& roster);

}  // namespace c10d::impl
