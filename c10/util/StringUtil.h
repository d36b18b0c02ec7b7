/// \file
/// Joins printable values into a string, for messages.
#pragma once

#include <c10/macros/Macros.h>

#include <initializer_list>
#include <ostream>
#include <string>

namespace c10 {
namespace detail {

/// A borrowed value and the function that prints it. Messages are lists of these, so that the
/// stream code is compiled once and not at each of a thousand checks.
struct Printable {
  template <class T>
  Printable(const T& printed)
      : value(&printed), print([](std::ostream& out, const void* erased) {
          out << *static_cast<const T*>(erased);
        }) {}
  Printable(const char* text) : value(text), print(print_text) {}

  static void print_text(std::ostream& out, const void* text);

  const void* value;
  void (*print)(std::ostream&, const void*);
};

std::string join(std::initializer_list<Printable> pieces);

}  // namespace detail

/// Prints each argument with `operator<<`, and returns the whole text.
template <class... Args>
std::string str(const Args&... args) {
  return detail::join({detail::Printable(args)...});
}

}  // namespace c10
