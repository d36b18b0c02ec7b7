/// \file
/// Makes sure that the library has registered itself before a program uses it.
///
/// Note [One initialiser]
/// A static link drops any object file that nothing refers to, and a file that only registers
/// kernels is such a file. So no file registers itself. Each layer has a function for that, the top
/// layer defines one that calls them all, and every program that includes a tensor refers to it
/// here. It runs before that program's own static objects are made, and possibly before ours are:
/// the library's globals must therefore be `constinit`, or live inside functions.
#pragma once

namespace c10::impl {

/// Sets up the allocators, the device runtimes and the undefined tensor.
void initialize_c10();

/// Sets up every layer, the first time that it is called.
bool initialize_library();

#ifndef TENSORGLASS_BUILDING_LIBRARY
// Hidden, so that each binary has its own. The loader would otherwise keep one for the process, and
// a second plugin with another copy of the library would find the work done, and skip it.
__attribute__((visibility("hidden"))) inline const bool library_is_initialized =
    initialize_library();
#endif

}  // namespace c10::impl
