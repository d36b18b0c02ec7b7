#include <c10/trace/Layers.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Tape.h>

namespace glass::impl {
namespace {

using c10::impl::trace::bit_of;
using c10::impl::trace::Header;
using c10::impl::trace::Layer;
using c10::impl::trace::now_ns;
using c10::impl::trace::Phase;
using c10::impl::trace::with_listeners_paused;

constexpr const char* kLayerNames[] = {"operator", "dispatch", "kernel",   "iterator",   "tensor",
                                       "memory",   "counts",   "autograd", "autocast",   "data",
                                       "stream",   "user",     "module",   "distributed"};
static_assert(std::size(kLayerNames) ==
              static_cast<size_t>(c10::impl::trace::kDistributedLayer) + 1);
constexpr LayerMask kAllLayers = (LayerMask{1} << std::size(kLayerNames)) - 1;

constexpr size_t kChunkBytes = size_t{1} << 18;
// An event takes about 150 bytes. This bound is for the rare ones, such as a cat() of thousands.
constexpr size_t kMostBytesPerEvent = 1024;

void for_each_record(const std::vector<std::string>& chunks,
                     c10::function_ref<void(const Header&, std::string_view)> visit) {
  for (std::string_view rest : chunks) {
    while (!rest.empty()) {
      Header header;
      rest.copy(reinterpret_cast<char*>(&header), sizeof header);
      visit(header, rest.substr(sizeof header, header.size));
      rest.remove_prefix(sizeof header + header.size);
    }
  }
}

}  // namespace

const char* name_of(Layer layer) { return kLayerNames[static_cast<size_t>(layer)]; }

LayerMask layers_named(const std::vector<std::string>& names) {
  if (names.empty()) return kAllLayers & ~bit_of(Layer::Counts);
  LayerMask layers = 0;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find(kLayerNames, name);
    TORCH_CHECK_VALUE(found != std::end(kLayerNames), "a trace has no layer called \"", name,
                      "\"; the layers are ", c10::ArrayRef<std::string>(names_of(kAllLayers)));
    layers |= bit_of(static_cast<Layer>(found - kLayerNames));
  }
  return layers;
}

std::vector<std::string> names_of(LayerMask layers) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::size(kLayerNames); ++i) {
    if ((layers >> i & 1) != 0) names.emplace_back(kLayerNames[i]);
  }
  return names;
}

Tape::Tape(LayerMask wanted, size_t most_events)
    : Listener(wanted),
      most_events_(most_events),
      most_bytes_(std::min(most_events, SIZE_MAX / 2 / kMostBytesPerEvent) * kMostBytesPerEvent +
                  4 * kChunkBytes),
      start_ns_(now_ns()) {}

// Destructors report too, and they cannot throw. So a tape that gets no more memory is simply full.
void Tape::on_record(const Header& header, std::string_view fields) {
  try {
    keep(header, fields);
  } catch (const std::bad_alloc&) {
    is_full_ = true;
    dropped_ += (layers & bit_of(header.layer)) != 0;
  }
}

void Tape::keep(const Header& header, std::string_view fields) {
  // A span whose beginning is on the tape gets its end, even when the tape is full.
  if (header.phase == Phase::End) {
    const auto open = std::find(open_spans_.rbegin(), open_spans_.rend(), header.span);
    if (open == open_spans_.rend()) return;
    open_spans_.erase(std::next(open).base());
    return append(header, fields);
  }

  const bool is_wanted = (layers & bit_of(header.layer)) != 0;
  is_full_ |= events_ == most_events_ || bytes_ + fields.size() > most_bytes_;
  if (is_full_) {
    dropped_ += is_wanted;
    return;
  }
  append(header, fields);
  events_ += is_wanted;
  if (header.phase == Phase::Begin) open_spans_.push_back(header.span);
}

void Tape::append(const Header& header, std::string_view fields) {
  const size_t size = sizeof header + fields.size();
  if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < size)
    chunks_.emplace_back().reserve(std::max(size, kChunkBytes));
  chunks_.back().append(reinterpret_cast<const char*>(&header), sizeof header).append(fields);
  bytes_ += size;
}

// An event is shown with its duration and results, which come later on the tape. So a first reading
// collects the ends, and a second shows the events, and only the ends are ever held all at once.
Decoder Tape::play(c10::function_ref<void(Event&)> visit) const {
  std::vector<std::string> chunks;
  int64_t end_ns = 0;
  with_listeners_paused([&] {
    chunks = chunks_;
    end_ns = end_ns_.value_or(now_ns());
  });

  std::unordered_map<size_t, Ending> endings;
  Decoder first(layers, start_ns_, /*finds_places=*/false);
  for_each_record(chunks, [&](const Header& header, std::string_view fields) {
    if (header.phase != Phase::End) {
      first.read_event(header, fields);
    } else if (std::optional<Ending> ending = first.read_ending(header, fields)) {
      endings.emplace(ending->event, std::move(*ending));
    }
  });

  Decoder second(layers, start_ns_, /*finds_places=*/true);
  for_each_record(chunks, [&](const Header& header, std::string_view fields) {
    if (header.phase == Phase::End) return void(second.read_ending(header, fields));
    std::optional<Event> event = second.read_event(header, fields);
    if (!event) return;
    if (header.phase == Phase::Begin) {
      auto known = endings.extract(event->id);
      Ending ending = known ? std::move(known.mapped())
                            : Ending{event->id, end_ns - start_ns_, {{"unfinished", {true}}}};
      event->duration_ns = std::max<int64_t>(ending.time_ns - event->time_ns, 0);
      for (Field& field : ending.fields)
        std::get<std::vector<Field>>(event->fields.held).push_back(std::move(field));
    }
    visit(*event);
  });
  return second;
}

size_t Tape::dropped() const {
  size_t count = 0;
  with_listeners_paused([&] { count = dropped_; });
  return count;
}

void Tape::mark_end(std::string failure) {
  with_listeners_paused([&] {
    if (end_ns_) return;
    end_ns_ = now_ns();
    failure_ = std::move(failure);
  });
}

std::string Tape::failure() const {
  std::string text;
  with_listeners_paused([&] { text = failure_; });
  return text;
}

}  // namespace glass::impl
