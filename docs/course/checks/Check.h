// How a step is checked: task by task, up to the first that fails, since the later ones build on
// it.
#pragma once

#include <tiny/Support.h>

namespace tiny {

// It ends the program at once, so that no unfinished destructor can bury the message.
[[noreturn]] inline void fail(const std::string& what, const std::string& expected,
                              const std::string& got, const std::string& hint) {
  stop(str("FAILED\n\n  checked:  ", what, "\n  expected: ", expected, "\n  got:      ", got,
           "\n  hint:     ", hint));
}

template <class T>
void expect(const std::string& what, const T& got, const std::type_identity_t<T>& expected,
            const std::string& hint) {
  if (got != expected) fail(what, str(expected), str(got), hint);
}

inline void expect_at_most(const std::string& what, int64_t got, int64_t most,
                           const std::string& hint) {
  if (got > most) fail(what, str("at most ", most), str(got), hint);
}

// Returns the error's message.
inline std::string expect_error(const std::string& what, const std::function<void()>& body,
                                const std::string& hint) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  fail(what, "an Error", "none", hint);
}

struct Task {
  const char* name;
  void (*check)();
};

inline int run_tasks(std::initializer_list<Task> tasks, int number = 1) {
  for (const Task& task : tasks) {
    // The name goes out first, so that a crash shows where it happened.
    std::cout << "Task " << number++ << ", " << task.name << ": " << std::flush;
    try {
      task.check();
    } catch (const std::exception& error) {
      stop(str("FAILED\n\n  Your code threw where it should have answered:\n  ", error.what()));
    }
    expect("the objects still alive after this task's check", Counted::alive, 0,
           "Something leaks: a count is too high, or two objects own each other.");
    std::cout << "ok" << std::endl;
  }
  return 0;
}

}  // namespace tiny
