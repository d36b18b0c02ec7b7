/// \file
/// A shared library that is opened when something first needs it, and not when the program starts.
///
/// A program that never factorises a matrix or takes an FFT then does not map those libraries,
/// start them or need them. In PyTorch: ATen/DynamicLibrary.h.
#pragma once

#include <string>
#include <vector>

namespace at::native::cpu {

/// It is never closed, since its threads may outlive us. Keep one in a function's `static`: if
/// loading throws, the next call then tries again.
class LoadedLibrary {
 public:
  /// Opens the first of `paths` that can be, and tells the trace so under `name`. If none can, it
  /// throws `advice` and the loader's reasons.
  LoadedLibrary(const char* name, const std::vector<std::string>& paths, const std::string& advice);

  /// Null if neither it nor what it links has the symbol.
  template <class Function>
  Function find(const std::string& symbol) const {
    return reinterpret_cast<Function>(address_of(symbol));
  }

  const std::string& path() const { return path_; }

 private:
  void* address_of(const std::string& symbol) const;

  void* handle_ = nullptr;
  std::string path_;
};

/// Where to look for one of our own libraries: beside the file that holds the core, be that
/// libtensorglass.so or a statically linked program, and then wherever the loader looks.
std::vector<std::string> paths_beside_core(const std::string& file_name);

}  // namespace at::native::cpu
