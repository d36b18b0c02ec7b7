#include <ATen/TraceValues.h>
#include <ATen/core/TensorBody.h>
#include <c10/trace/Layers.h>
#include <c10/trace/Steps.h>
#include <glass/Trace.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Environment.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/ModuleTotals.h>
#include <glass/impl/TextWriter.h>
#include <glass/impl/TraceFile.h>

namespace trace = c10::impl::trace;

namespace glass {

using trace::Entry;
using trace::Layer;

namespace {

Entry& add_target(Entry& entry, const at::Tensor& tensor) {
  entry.add("target", *tensor.unsafeGetTensorImpl());
  if (trace::enabled(trace::kValuesLayer))
    at::impl::add_values(entry, tensor, at::impl::Measured::Operand);
  return entry;
}

}  // namespace

Trace::Trace(const TraceOptions& options)
    : tape_(std::make_unique<impl::Tape>(impl::layers_of(options), options.most_events,
                                         impl::StepChoice::parse(options.steps))) {
  impl::start_tape(*tape_, options.path);
}

Trace::Trace() : Trace(TraceOptions{}) {}

Trace::Trace(std::string_view path) : Trace(TraceOptions{.path = std::string(path)}) {}

Trace::Trace(size_t most_events) : Trace(TraceOptions{.most_events = most_events}) {}

Trace::~Trace() {
  try {
    stop();
  } catch (const std::exception& error) {
    TORCH_WARN(error.what());
  }
}

void Trace::stop() {
  if (trace::enabled(trace::kValuesLayer)) at::impl::report_late_values();
  impl::finish_tape(*tape_);
}

std::vector<Event> Trace::events() const {
  std::vector<Event> events;
  tape_->play([&](Event& event) { events.push_back(std::move(event)); }, impl::Measuring::IfNeeded);
  return events;
}

size_t Trace::dropped() const { return tape_->dropped(); }

std::string Trace::kept() const { return tape_->extent().sentence(); }

std::string Trace::modules(int depth) const {
  impl::ModuleTotals totals;
  impl::Extent extent;
  tape_->play([&](const Event& event) { totals.add(event); }, impl::Measuring::Never, &extent);
  const bool needs_saying = extent.steps_seen > 0 || extent.dropped > 0;
  return totals.table(depth) + (needs_saying ? "(The trace " + extent.sentence() + ".)\n" : "");
}

std::string Trace::text(Detail detail) const {
  std::string text;
  impl::write_text(*tape_, detail, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string Trace::json() const {
  std::string text;
  impl::write_json(*tape_, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string Trace::html() const { return impl::tape_as_html(*tape_); }

void Trace::save(const std::string& path) const { impl::save_tape(*tape_, path); }

void label(const at::Tensor& tensor, std::string_view name) {
  TORCH_CHECK(tensor.defined(), "label: an undefined tensor cannot be called ", name);
  if (!trace::enabled(Layer::User)) return;
  Entry entry(Layer::User, "label", name);
  trace::record(add_target(entry.add_call_site(), tensor));
}

void note(std::string_view text, std::string_view panel) { note(text, at::Tensor(), panel); }

void note(std::string_view text, const at::Tensor& about, std::string_view panel) {
  if (!trace::enabled(Layer::User)) return;
  Entry entry(Layer::User, "note", text);
  if (!panel.empty()) entry.add("panel", panel);
  if (about.defined()) add_target(entry, about);
  trace::record(entry.add_call_site());
}

void end_step() { trace::end_step(); }

Region::Region(std::string_view name) {
  if (trace::enabled(Layer::User)) span_.open(Entry(Layer::User, "region", name).add_call_site());
}

}  // namespace glass
