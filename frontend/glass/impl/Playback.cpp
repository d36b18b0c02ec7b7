// Reads a tape as events.
//
// An event is shown with its duration, its results and its module, which depend on what comes later
// on the tape. So a first reading collects those, and a second shows the events. The events
// themselves are never held all at once.
#include <glass/impl/Annotator.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Tape.h>

namespace glass::impl {

using c10::impl::trace::Phase;

Decoder Tape::play(c10::function_ref<void(Event&)> visit, Measuring measuring,
                   Extent* extent) const {
  Stretch records;
  Extent known;
  c10::impl::trace::with_listeners_paused([&] {
    records = kept();
    known = extent_unlocked();
  });
  if (extent != nullptr) *extent = known;

  std::unordered_map<size_t, Ending> endings;
  Decoder first(layers, known.start_ns, /*finds_places=*/true);
  Annotator annotator(layers);
  records.for_each_record([&](const Header& header, std::string_view fields, int64_t /*step*/) {
    if (header.phase != Phase::End) {
      if (const std::optional<Event> event = first.read_event(header, fields))
        annotator.learn(*event, first.callers());
    } else if (std::optional<Ending> ending = first.read_ending(header, fields)) {
      annotator.learn(*ending);
      endings.emplace(ending->event, std::move(*ending));
    }
  });
  annotator.conclude(first.asides(), measuring);

  Decoder second(layers, known.start_ns, /*finds_places=*/true);
  second.take_places_from(first);
  records.for_each_record([&](const Header& header, std::string_view fields, int64_t step) {
    if (header.phase == Phase::End) return void(second.read_ending(header, fields));
    std::optional<Event> event = second.read_event(header, fields);
    if (!event) return;
    auto& all = std::get<std::vector<Field>>(event->fields.held);
    if (header.phase == Phase::Begin) {
      auto found = endings.extract(event->id);
      Ending ending =
          found ? std::move(found.mapped())
                : Ending{event->id, known.end_ns - known.start_ns, {{"unfinished", {true}}}};
      event->duration_ns = std::max<int64_t>(ending.time_ns - event->time_ns, 0);
      for (Field& field : ending.fields) all.push_back(std::move(field));
    }
    annotator.annotate(*event);
    if (known.steps_seen > 0) all.push_back({"step", {step}});
    visit(*event);
  });
  return second;
}

}  // namespace glass::impl
