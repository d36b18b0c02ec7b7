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

// Runs each part under the heading by which a chapter asks for its output.
inline int run_parts(std::initializer_list<std::pair<const char*, void (*)()>> parts) {
  std::cout << std::unitbuf;  // Keeps the output in step with a trace on stderr.
  // The site's build sets these, to get a trace of each part.
  const char* folder = std::getenv("BOOK_TRACES");
  const char* most_events = std::getenv("BOOK_TRACE_EVENTS");
  try {
    for (const auto& [name, part] : parts) {
      print("==", name);
      std::optional<glass::Trace> trace;
      if (folder != nullptr && most_events != nullptr) {
        trace.emplace(glass::TraceOptions{.path = c10::str(folder, '/', name, ".html"),
                                          .most_events = std::stoul(most_events)});
      }
      part();
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
