#include <c10/util/Exception.h>
#include <glass/SavedTrace.h>
#include <glass/Trace.h>
#include <glass/answers/Answers.h>
#include <glass/impl/ModuleTotals.h>

namespace glass {

using impl::History;

SavedTrace::SavedTrace(const std::string& path)
    : history_(std::make_shared<History>(impl::parse_trace(impl::read_trace_json(path), path))) {}

SavedTrace::SavedTrace(const Trace& trace) : history_(std::make_shared<History>(trace.tape())) {}

Report SavedTrace::first_nan() const { return impl::first_nan(*history_); }

Report SavedTrace::peak_memory() const { return impl::peak_memory(*history_); }

Report SavedTrace::checkpoint_savings(std::string_view modules) const {
  return impl::checkpoint_savings(*history_, modules);
}

Report SavedTrace::first_difference(const SavedTrace& other,
                                    std::optional<double> tolerance) const {
  return impl::first_difference(*history_, *other.history_, tolerance);
}

Report SavedTrace::slowdowns() const { return impl::slowdowns(*history_); }

std::string SavedTrace::modules(int depth) const {
  return impl::module_table(history_->events, depth);
}

std::string SavedTrace::copies() const { return impl::copies(*history_); }

std::string SavedTrace::who_holds() const { return impl::who_holds(*history_); }

std::string SavedTrace::saved_memory() const { return impl::saved_memory(*history_); }

// A trace that is recording answers for its events so far.

Report Trace::first_nan() const { return SavedTrace(*this).first_nan(); }

Report Trace::peak_memory() const { return SavedTrace(*this).peak_memory(); }

Report Trace::checkpoint_savings(std::string_view modules) const {
  return SavedTrace(*this).checkpoint_savings(modules);
}

Report Trace::first_difference(const SavedTrace& other, std::optional<double> tolerance) const {
  return SavedTrace(*this).first_difference(other, tolerance);
}

Report Trace::slowdowns() const { return SavedTrace(*this).slowdowns(); }

std::string Trace::copies() const { return SavedTrace(*this).copies(); }

std::string Trace::who_holds() const { return SavedTrace(*this).who_holds(); }

std::string Trace::saved_memory() const { return SavedTrace(*this).saved_memory(); }

std::vector<std::string> impl::standing_answers(const History& history) {
  std::vector<std::string> answers;
  for (const auto answer : {first_nan, peak_memory, slowdowns}) {
    try {
      answers.push_back(answer(history).json());
    } catch (const std::exception& error) {  // The page is still worth having.
      TORCH_WARN("the trace's page lacks one of its answers: ", error.what());
    }
  }
  return answers;
}

}  // namespace glass
