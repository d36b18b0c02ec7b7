#include <ATen/TraceValues.h>
#include <c10/trace/Layers.h>
#include <glass/impl/Tape.h>

#include <algorithm>

namespace glass::impl {
namespace {

using c10::impl::trace::bit_of;
using c10::impl::trace::kValuesLayer;
using c10::impl::trace::Layer;
using c10::impl::trace::now_ns;
using c10::impl::trace::Phase;
using c10::impl::trace::with_listeners_paused;
using Kind = StepChoice::Kind;

constexpr const char* kLayerNames[] = {"operator", "dispatch", "kernel",   "iterator",    "tensor",
                                       "memory",   "counts",   "autograd", "autocast",    "data",
                                       "stream",   "user",     "module",   "distributed", "values"};
static_assert(std::size(kLayerNames) == static_cast<size_t>(kValuesLayer) + 1);
constexpr LayerMask kAllLayers = (LayerMask{1} << std::size(kLayerNames)) - 1;

// An event takes about 150 bytes. This bound is for the rare ones, such as a cat() of thousands.
constexpr size_t kMostBytesPerEvent = 1024;
constexpr size_t kSpareBytes = size_t{1} << 20;

bool has_whole_step(const Stretch& stretch) {
  return !stretch.pieces.empty() && stretch.pieces.front().ends_step;
}

}  // namespace

const char* name_of(Layer layer) { return kLayerNames[static_cast<size_t>(layer)]; }

LayerMask layers_named(const std::vector<std::string>& names) {
  if (names.empty()) return kAllLayers & ~bit_of(Layer::Counts) & ~bit_of(kValuesLayer);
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

Tape::Tape(LayerMask wanted, size_t most_events, StepChoice choice)
    : Listener(wanted),
      most_events_(most_events),
      most_bytes_(std::min(most_events, SIZE_MAX / 2 / kMostBytesPerEvent) * kMostBytesPerEvent +
                  kSpareBytes),
      earlier_nans_(at::impl::nan_results()),
      choice_(choice),
      piece_start_ns_(now_ns()) {}

// Destructors report too, and they cannot throw. So a tape that gets no more memory is simply full.
void Tape::on_record(const Header& header, std::string_view fields) {
  try {
    keep(header, fields);
  } catch (const std::bad_alloc&) {
    is_full_ = true;
    close_piece(header.time_ns, /*ends_step=*/false);
  }
}

void Tape::keep(const Header& header, std::string_view fields) {
  // A span whose beginning was kept gets its end, even when the tape is full.
  if (header.phase == Phase::End) {
    const auto open = std::find(open_spans_.rbegin(), open_spans_.rend(), header.span);
    if (open == open_spans_.rend()) return;
    open_spans_.erase(std::next(open).base());
    if (!is_full_) open_piece();
    if (!stretch_.pieces.empty()) stretch_.append(header, fields, /*is_event=*/false);
    return;
  }

  const bool is_event = (layers & bit_of(header.layer)) != 0;
  seen_ += is_event;
  if (is_full_) return;
  // To keep the very end of a step that does not fit, it must be dropped a part at a time.
  const bool keeps_the_end = choice_.kind == Kind::Last || choice_.kind == Kind::NaN;
  if (keeps_the_end && is_piece_open_ &&
      (stretch_.pieces.back().events > most_events_ / 8 ||
       stretch_.pieces.back().bytes > most_bytes_ / 8))
    close_piece(header.time_ns, /*ends_step=*/false);
  open_piece();
  if (!make_room(fields.size())) {
    is_full_ = true;
    return close_piece(header.time_ns, /*ends_step=*/false);
  }
  stretch_.append(header, fields, is_event);
  if (header.phase == Phase::Begin) open_spans_.push_back(header.span);
}

// [make_room]
bool Tape::make_room(size_t bytes) {
  // A range keeps its start. Left to choose, a tape keeps one whole step beside the present one,
  // so that a long evaluation cannot push out the training.
  const size_t fewest_pieces = choice_.kind == Kind::All ? 2 : 1;
  while (stretch_.events >= most_events_ || stretch_.bytes + bytes > most_bytes_) {
    if (choice_.kind == Kind::Range || stretch_.pieces.size() <= fewest_pieces ||
        &stretch_.pieces.front() == first_nan_)
      return false;
    stretch_.drop_first();
  }
  return true;
}
// [make_room]

void Tape::open_piece() {
  if (is_piece_open_) return;
  stretch_.pieces.push_back({step_, piece_start_ns_, is_at_step_start_});
  is_piece_open_ = true;
}

void Tape::close_piece(int64_t time_ns, bool ends_step) {
  // An event that was timed elsewhere may be older than the piece.
  piece_start_ns_ = std::max(piece_start_ns_, time_ns);
  is_at_step_start_ = ends_step;
  if (!std::exchange(is_piece_open_, false)) return;
  stretch_.pieces.back().end_ns = piece_start_ns_;
  stretch_.pieces.back().ends_step = ends_step;
  look_for_nan();
}

// Once there is one, this step is the last, and the piece that has it is never dropped.
void Tape::look_for_nan() {
  if (choice_.kind != Kind::NaN || first_nan_ != nullptr || stretch_.pieces.empty() ||
      at::impl::nan_results() == earlier_nans_)
    return;
  first_nan_ = &stretch_.pieces.back();
  choice_.last = step_;
}

void Tape::on_step_end(int64_t time_ns) {
  const bool was_awake = is_awake();
  close_piece(time_ns, /*ends_step=*/true);
  if (was_awake && first_nan_ == nullptr) {
    while (!stretch_.pieces.empty() && step_ - stretch_.pieces.front().step >= choice_.count)
      stretch_.drop_first();
    if (is_full_ && choice_.kind != Kind::Range) {
      start_afresh();
    } else if (has_whole_step(stretch_)) {
      while (!spare_.pieces.empty()) spare_.drop_first();
    }
  }
  ++step_;
}

// A step did not fit, so what follows cannot be joined to what was kept. See Note [No gaps].
void Tape::start_afresh() {
  if (has_whole_step(stretch_) || !has_whole_step(spare_)) stretch_.swap(spare_);
  while (!stretch_.pieces.empty()) stretch_.drop_first();
  open_spans_.clear();
  is_full_ = false;
}

// After a failure, the end is what matters.
const Stretch& Tape::kept() const {
  const bool wants_the_end =
      (!failure_.empty() || choice_.kind != Kind::All) && stretch_.events > 0;
  return spare_.pieces.empty() || wants_the_end ? stretch_ : spare_;
}

Extent Tape::extent_unlocked() const {
  Extent extent{choice_, kept().steps(), step_ - 1};
  const int64_t end_ns = end_ns_.value_or(now_ns());
  if (!extent.steps.empty() && extent.steps.back().end_ns == 0) extent.steps.back().end_ns = end_ns;
  extent.start_ns = extent.steps.empty() ? piece_start_ns_ : extent.steps.front().start_ns;
  extent.end_ns = extent.steps.empty() ? end_ns : extent.steps.back().end_ns;
  extent.most_events = most_events_;
  extent.dropped = seen_ - kept().events;
  extent.has_nan = first_nan_ != nullptr;
  return extent;
}

Extent Tape::extent() const {
  Extent extent;
  with_listeners_paused([&] { extent = extent_unlocked(); });
  return extent;
}

size_t Tape::dropped() const {
  size_t count = 0;
  with_listeners_paused([&] { count = seen_ - kept().events; });
  return count;
}

bool Tape::is_complete() const {
  bool is_over = false;
  with_listeners_paused([&] { is_over = step_ - 1 > choice_.last; });
  return is_over;
}

void Tape::mark_end(std::string failure) {
  with_listeners_paused([&] {
    if (end_ns_) return;
    end_ns_ = now_ns();
    failure_ = std::move(failure);
    look_for_nan();
  });
}

std::string Tape::failure() const {
  std::string text;
  with_listeners_paused([&] { text = failure_; });
  return text;
}

}  // namespace glass::impl
