/// \file
/// Watches a part of a program, and answers questions about what it did.
///
///     glass::Trace trace("step.html");
///     (a + b).sum().backward();
///     std::cout << trace.text() << trace.copies();
///
/// To watch a whole program without changing it, run it with `TENSORGLASS_TRACE=FILE`.
#pragma once

#include <c10/trace/Recorder.h>
#include <glass/SavedTrace.h>

#include <memory>

namespace at {
class Tensor;
}

/// What TensorGlass adds to libtorch's API.
namespace glass {

namespace impl {
class Tape;
}

/// What a Trace records, and where it goes.
struct TraceOptions {
  /// A file that is written when the trace stops. Its ending picks the form: `.txt`, `.json` or
  /// `.html`. With none, nothing is written.
  std::string path{};
  /// The layers to record, such as "operator" and "memory". With none, all but "counts" and
  /// "values".
  std::vector<std::string> layers{};
  /// Whether to add the layer "counts": each change of a tensor's or storage's reference count.
  bool counts = false;
  /// It keeps no more events than this, and counts those that it drops.
  size_t most_events = 200'000;
  /// The steps of training to keep, from 1: "3", "3-5", "3-", "last", "last:3", or "nan" for the
  /// first with a NaN and the one before. With none, all while they fit, and then the latest.
  std::string steps{};
  /// Whether to add the layer "values": the elements of small tensors, and statistics of all.
  bool values = false;
};

/// How much of a trace its text shows.
enum class Detail : uint8_t {
  Outline,  ///< Calls, keys, kernels, memory and nodes, with no times and no addresses.
  Full,     ///< Every event, with call sites, strides, key sets and times.
};

/// Records the events of every thread, from when it is made until stop() or its destruction.
class Trace {
 public:
  /// Starts recording.
  Trace();
  /// Starts recording. Throws at once if the path cannot be written, or an option is wrong.
  explicit Trace(const TraceOptions& options);
  /// Starts recording, for the file `path`.
  explicit Trace(std::string_view path);
  /// Starts recording, and keeps no more than `most_events`.
  explicit Trace(size_t most_events);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  /// Stops. If the file cannot be written, it warns.
  ~Trace();

  /// Stops recording, and writes the file if there is one. What has been recorded stays.
  void stop();

  /// The events so far, in order.
  std::vector<Event> events() const;
  /// How many were recorded and not kept.
  size_t dropped() const;
  /// A sentence that says which steps were kept, and what was dropped.
  std::string kept() const;

  /// The events so far as an indented tree, a line for each.
  std::string text(Detail detail = Detail::Outline) const;
  /// The events so far in Chrome's trace format, which Perfetto opens.
  std::string json() const;
  /// The viewer, as one page that holds the events so far.
  std::string html() const;
  /// Writes one of those three, by the ending of `path`. The file is whole or not there.
  void save(const std::string& path) const;

  /// A table of the time, FLOPs, bytes and memory of each module, down to `depth` levels below the
  /// outermost, or with -1 all.
  std::string modules(int depth = -1) const;

  /// See SavedTrace::first_nan().
  Report first_nan() const;
  /// See SavedTrace::peak_memory().
  Report peak_memory() const;
  /// See SavedTrace::checkpoint_savings().
  Report checkpoint_savings(std::string_view modules) const;
  /// See SavedTrace::first_difference(). `other` may be a Trace too.
  Report first_difference(const SavedTrace& other, std::optional<double> tolerance = {}) const;
  /// See SavedTrace::slowdowns().
  Report slowdowns() const;

  /// Which calls copied a tensor, and why.
  std::string copies() const;
  /// Why `tensor` has its dtype, back to the tensors that the trace did not see being made.
  std::string why_dtype(const at::Tensor& tensor) const;
  /// The same for the tensor that was last given this label.
  std::string why_dtype(std::string_view label) const;
  /// What keeps the storage of `tensor` alive at the end of the trace.
  std::string who_holds(const at::Tensor& tensor) const;
  /// The same for the tensor that was last given this label, which need not be alive itself.
  std::string who_holds(std::string_view label) const;
  /// The same for the storage with this number.
  std::string who_holds(int64_t storage) const;
  /// The same for each storage that the trace saw being made and not freed, the largest first.
  std::string who_holds() const;
  /// Which tensors, weights apart, were saved for backward when they took the most memory.
  std::string saved_memory() const;

  /// \cond
  const impl::Tape& tape() const { return *tape_; }
  /// \endcond

 private:
  std::unique_ptr<impl::Tape> tape_;
};

/// Gives `tensor` a name in the traces that are recording.
void label(const at::Tensor& tensor, std::string_view name);

/// Adds a stop to the tour of the traces that are recording. The viewer shows `text` there, and
/// brings forward the `panel` of that name, such as "Graph".
void note(std::string_view text, std::string_view panel = "");
/// The same, about a tensor.
void note(std::string_view text, const at::Tensor& about, std::string_view panel = "");

/// Ends a step, in a loop that has no optimizer. From then on, optimizers end none.
void end_step();

/// Names a stretch of the program, such as "forward", for as long as it lives.
class Region {
 public:
  /// Starts the region, in the traces that are recording.
  explicit Region(std::string_view name);

 private:
  c10::impl::trace::Span span_;
};

}  // namespace glass
