/// \file
/// The names of C++ types as the source spells them.
#pragma once

#include <string>

namespace c10 {

/// The readable form of a name from `typeid(...).name()`.
std::string demangle(const char* name);

}  // namespace c10
