/// \file
/// A mutex for process-wide state that a forked child goes on using.
///
/// `fork` copies one thread. A lock that another thread held stays locked in the child for ever, so
/// the forking thread takes all of these first, and both processes release them afterwards. Never
/// take one while holding another, and never destroy one.
#pragma once

#include <mutex>

namespace c10::impl {

class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();

 private:
  static void lock_all();
  static void unlock_all();

  ForkSafeMutex* next_;
};

}  // namespace c10::impl
