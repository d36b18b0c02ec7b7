#include <ATen/core/TensorBody.h>
#include <glass/Trace.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Environment.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/TextWriter.h>
#include <glass/impl/TraceFile.h>

namespace trace = c10::impl::trace;

namespace glass {

using trace::Entry;
using trace::Layer;

Trace::Trace(const TraceOptions& options)
    : tape_(std::make_unique<impl::Tape>(impl::layers_of(options), options.most_events)) {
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

void Trace::stop() { impl::finish_tape(*tape_); }

std::vector<Event> Trace::events() const {
  std::vector<Event> events;
  tape_->play([&](Event& event) { events.push_back(std::move(event)); });
  return events;
}

size_t Trace::dropped() const { return tape_->dropped(); }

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
  trace::record(entry.add_call_site().add("target", *tensor.unsafeGetTensorImpl()));
}

Region::Region(std::string_view name) {
  if (trace::enabled(Layer::User)) span_.open(Entry(Layer::User, "region", name).add_call_site());
}

}  // namespace glass
