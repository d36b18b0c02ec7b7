/// \file
/// Objects with threads, in a program that forks.
#pragma once

#include <unistd.h>

#include <memory>

namespace c10d::impl {

/// Only the process that made it destroys it. A forked child has none of its threads to wait for.
template <class T, class... Args>
std::shared_ptr<T> make_fork_safe(Args&&... args) {
  return std::shared_ptr<T>(new T(std::forward<Args>(args)...), [maker = getpid()](T* object) {
    if (getpid() == maker) delete object;
  });
}

}  // namespace c10d::impl
