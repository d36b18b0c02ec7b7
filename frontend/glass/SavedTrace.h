/// \file
/// Asks a trace in a file the questions that a Trace answers.
///
///     const glass::SavedTrace cpu("cpu.json");
///     std::cout << cpu.first_difference(glass::SavedTrace("gpu.json"));
///
/// docs/answers.md shows each answer.
#pragma once

#include <glass/Report.h>

#include <memory>

namespace glass {

class Trace;

namespace impl {
struct History;
}

/// The events of a run that is over. Copies share them.
class SavedTrace {
 public:
  /// Reads a `.json` or `.html` trace of any version. Throws if the file is neither.
  explicit SavedTrace(const std::string& path);
  /// Takes the events that `trace` has so far.
  SavedTrace(const Trace& trace);

  /// The call that made the first NaN or infinity that lasts. It needs a trace with values.
  Report first_nan() const;
  /// What the memory held at its peak, by purpose and by module, and what piles up.
  Report peak_memory() const;
  /// What checkpointing `modules` would do to the peak: "h.3", or "h.*" for each of a list.
  Report checkpoint_savings(std::string_view modules) const;
  /// The first call at which shapes, dtypes or values part from those of `other`. `tolerance` is
  /// the share of a tensor's norm by which values may differ; each dtype has a default.
  Report first_difference(const SavedTrace& other, std::optional<double> tolerance = {}) const;
  /// The waits, hidden copies, fallbacks, loader stalls and tiny kernels, the costliest first.
  Report slowdowns() const;

  /// See Trace::modules().
  std::string modules(int depth = -1) const;
  /// See Trace::copies().
  std::string copies() const;
  /// See Trace::who_holds().
  std::string who_holds() const;
  /// See Trace::saved_memory().
  std::string saved_memory() const;

  /// \cond
  const impl::History& history() const { return *history_; }
  /// \endcond

 private:
  std::shared_ptr<const impl::History> history_;
};

}  // namespace glass
