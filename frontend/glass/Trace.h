/// \file
/// Watches a part of a program.
///
///     glass::Trace trace;
///     (a + b).sum().backward();
///     std::cout << trace.text();
///
/// To watch a whole program without changing it, run it with `TENSORGLASS_TRACE=-`.
#pragma once

#include <c10/trace/Event.h>

#include <memory>
#include <string>
#include <vector>

/// What TensorGlass adds to libtorch's API.
namespace glass {

/// Records the events of every thread, from when it is made until stop() or its destruction.
class Trace {
 public:
  /// Starts recording. Events past the first `most_events` are counted and dropped.
  explicit Trace(size_t most_events = 1'000'000);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Stops recording. What has been recorded stays.
  void stop();
  /// The events so far, in order.
  std::vector<c10::trace::Event> events() const;
  /// How many did not fit.
  size_t dropped() const;
  /// The events so far as an indented tree, a line for each.
  std::string text() const;

 private:
  class Record;
  std::unique_ptr<Record> record_;
};

}  // namespace glass
