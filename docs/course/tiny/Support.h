// What every file of the course may use. It is precompiled, so no file includes a standard header.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <source_location>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace tiny {

using Sizes = std::vector<int64_t>;

template <class T>
std::ostream& operator<<(std::ostream& out, const std::vector<T>& list) {
  out << '[';
  for (size_t i = 0; i < list.size(); ++i) out << (i > 0 ? ", " : "") << list[i];
  return out << ']';
}

// Joins anything printable into a string.
template <class... Words>
std::string str(const Words&... words) {
  std::ostringstream out;
  out << std::boolalpha;
  (out << ... << words);
  return out.str();
}

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws an Error made of `words` unless `holds`. It is PyTorch's TORCH_CHECK.
template <class... Words>
void require(bool holds, const Words&... words) {
  if (!holds) throw Error(str(words...));
}

// Ends the program with a message. Unlike a throw, it also works in a destructor or a GPU thread.
[[noreturn]] inline void stop(const std::string& message) {
  std::cout << message << std::endl;
  std::_Exit(1);
}

// Stands where your code goes.
[[noreturn]] inline void todo(std::source_location place = std::source_location::current()) {
  stop(str("not written yet\n\n  Replace the todo() at ", place.file_name(), ':', place.line()));
}

// [counted]
// The base of everything that a Ref can own. The count of owners is in the object itself.
struct Counted {
  Counted() { ++alive; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() { --alive; }

  int owners = 0;
  static inline int alive = 0;  // How many exist. The checks find leaks by it.
};
// [counted]

}  // namespace tiny
