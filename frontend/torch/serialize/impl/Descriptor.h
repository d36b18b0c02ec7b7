/// \file
/// An open file, as the operating system counts them.
#pragma once

#include <c10/util/Exception.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

namespace torch::serialize::impl {

/// Throws with the text for `errno`, unless a system call succeeded.
inline void check_call(bool succeeded) { TORCH_CHECK(succeeded, std::strerror(errno)); }

/// Owns the result of `open`, which is negative if that failed.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  /// A path that leads to the file, even if it has no name.
  std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }
  struct stat status() const {
    struct stat result{};
    check_call(fstat(number_, &result) == 0);
    return result;
  }

 private:
  int number_;
};

}  // namespace torch::serialize::impl
