/// \file
/// Where a writer's bytes go.
///
/// Writers never seek, so a pipe or a compressor serves as well as a file.
#pragma once

#include <c10/util/FunctionRef.h>

#include <string>
#include <string_view>

namespace torch::serialize::impl {

/// Takes all of the bytes, or throws.
using Sink = c10::function_ref<void(std::string_view bytes)>;

/// Appends a number as it lies in memory, which is lowest byte first.
template <class T>
void append_number(std::string& out, std::type_identity_t<T> number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace torch::serialize::impl
