#include <c10/trace/Recorder.h>
#include <c10/util/StringUtil.h>
#include <glass/Trace.h>
#include <glass/impl/TextWriter.h>

#include <mutex>

namespace glass {

/// \cond
class Trace::Record final : public c10::trace::impl::Listener {
 public:
  explicit Record(size_t most) : most_events(most) {}

  void on_event(const c10::trace::Event& event) override {
    const std::lock_guard lock(mutex);
    if (events.size() < most_events) {
      events.push_back(event);
    } else {
      ++dropped;
    }
  }

  std::mutex mutex;
  size_t most_events;
  std::vector<c10::trace::Event> events;
  size_t dropped = 0;
};
/// \endcond

Trace::Trace(size_t most_events) : record_(std::make_unique<Record>(most_events)) {
  c10::trace::impl::add_listener(record_.get());
}

Trace::~Trace() { stop(); }

void Trace::stop() { c10::trace::impl::remove_listener(record_.get()); }

std::vector<c10::trace::Event> Trace::events() const {
  const std::lock_guard lock(record_->mutex);
  return record_->events;
}

size_t Trace::dropped() const {
  const std::lock_guard lock(record_->mutex);
  return record_->dropped;
}

std::string Trace::text() const {
  impl::TextWriter writer;
  std::string text;
  for (const c10::trace::Event& event : events()) text += writer.line(event);
  return dropped() > 0 ? c10::str(text, "(", dropped(), " more events were dropped)\n") : text;
}

}  // namespace glass
