/// \file
/// Prints a module as the call that would make it, such as `torch::nn::ELU(alpha=1)`.
#pragma once

#include <torch/nn/module.h>

namespace torch::nn::impl {

/// Opens the call when it is made, and closes it when it goes.
class Printer {
 public:
  Printer(std::ostream& out, const Module& module);
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer();

  /// Adds an argument with no name.
  Printer& add(c10::detail::Printable value) { return add(nullptr, value); }
  /// Adds `name=value`.
  Printer& add(const char* name, c10::detail::Printable value);
  /// Adds it if it is `unusual`.
  Printer& add_if(bool unusual, const char* name, c10::detail::Printable value) {
    return unusual ? add(name, value) : *this;
  }
  /// Adds `name=true` if it is so.
  Printer& flag(const char* name, bool on) { return add_if(on, name, on); }

 private:
  std::ostream& out_;
  std::ios::fmtflags flags_;
  const char* separator_ = "";
};

}  // namespace torch::nn::impl
