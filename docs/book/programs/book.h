// What the book's programs share.
#pragma once

#include <glass/Trace.h>
#include <torch/torch.h>

#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

// Prints its arguments on one line, with spaces between them. Were it a function, `print(tensor)`
// would find at::print, which fits better.
inline constexpr auto print = [](const auto& first, const auto&... rest) {
  std::cout << std::boolalpha << first;
  ((std::cout << ' ' << rest), ...);
  std::cout << '\n';
};

// Runs `body`, and prints what happened inside the library meanwhile.
template <class Body>
void print_trace(const Body& body) {
  const glass::Trace trace;
  body();
  std::cout << trace.text();
}

// Runs `body`, and prints the error that it throws.
template <class Body>
void print_error(const Body& body) {
  try {
    body();
    print("no error");
  } catch (const c10::Error& error) {
    print("error:", error.what_without_backtrace());
  }
}

// Prints the heading by which a chapter asks for a part's output. A part lasts until the next.
class Parts {
 public:
  void begin(const char* name) {
    trace_.reset();
    std::cout << std::unitbuf;  // Keeps the output in step with a trace on stderr.
    print("==", name);
    // The site's build sets these, to get a trace of each part.
    const char* folder = std::getenv("BOOK_TRACES");
    const char* most_events = std::getenv("BOOK_TRACE_EVENTS");
    if (folder != nullptr && most_events != nullptr) {
      trace_.emplace(glass::TraceOptions{.path = c10::str(folder, '/', name, ".html"),
                                         .most_events = std::stoul(most_events)});
    }
  }

 private:
  std::optional<glass::Trace> trace_;
};

// Runs each function as a part.
inline int run_parts(std::initializer_list<std::pair<const char*, void (*)()>> functions) {
  try {
    Parts parts;
    for (const auto& [name, function] : functions) {
      parts.begin(name);
      function();
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
