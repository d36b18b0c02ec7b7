/// \file
/// A file or a pipe as a Source, read piece by piece or mapped into memory.
///
/// If a save into the file has not ended, or was killed, its whole copy is read instead. See
/// OutputFile.h.
#pragma once

#include <sys/stat.h>
#include <torch/serialize/impl/Source.h>

namespace torch::serialize::impl {

SourcePtr file_source(const std::string& path);
/// Reads from a copy of `descriptor`, which was opened with kOpenToLoad. If `mapped`, borrow()
/// works, and writes to what it gives stay in this process.
SourcePtr file_source(int descriptor, bool mapped);

/// Moves what this process has mapped of `file` onto nameless copies in `folder`, at the same
/// addresses. Tensors over it then keep their values when the file is written in place.
void detach_mappings(const struct stat& file, const std::string& folder);

}  // namespace torch::serialize::impl
