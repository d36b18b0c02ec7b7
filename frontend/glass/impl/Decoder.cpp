#include <ATen/TraceValues.h>
#include <c10/trace/Layers.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Fields.h>
#include <glass/impl/Tape.h>

namespace glass::impl {

using c10::impl::trace::Phase;
using c10::impl::trace::Tag;

class Decoder::Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  template <class T>
  T take() {
    T value{};
    rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
    rest_.remove_prefix(sizeof value);
    return value;
  }

  std::string take_text() {
    const auto size = take<uint16_t>();
    std::string text(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return text;
  }

  Value take_integers(uint32_t count) {
    std::vector<Value> items(count);
    for (Value& item : items) item.held = take<int64_t>();
    return {std::move(items)};
  }

 private:
  std::string_view rest_;
};

std::optional<Event> Decoder::read_event(const Header& header, std::string_view bytes) {
  Cursor cursor(bytes);
  Event event;
  cursor.take<Tag>();
  event.kind = cursor.take_text();
  event.name = cursor.take_text();
  says_nothing_new_ = false;
  callers_.clear();
  std::vector<Field> fields = read_fields(cursor);
  if (says_nothing_new_ || !has(header.layer)) return std::nullopt;

  if (const auto site = std::ranges::find(fields, "site", &Field::key); site != fields.end()) {
    event.site = {site->value["file"].text(), static_cast<int>(site->value["line"].integer()),
                  site->value["function"].text()};
    fields.erase(site);
  }
  if (finds_places_ && header.file != nullptr)
    event.source = places_.find_source({header.file, header.line});
  event.fields.held = std::move(fields);
  if (asides_.take(event)) return std::nullopt;
  event.id = events_++;
  event.layer = name_of(header.layer);
  event.time_ns = std::max<int64_t>(header.time_ns - start_ns_, 0);
  event.thread = thread_of(header);
  if (header.thread_name != nullptr) event.thread_name = header.thread_name;

  std::vector<size_t>& open = open_events_[event.thread];
  event.depth = static_cast<uint32_t>(open.size());
  if (!open.empty()) event.parent = open.back();
  if (header.phase == Phase::Begin) {
    open.push_back(event.id);
    open_spans_[header.span] = {event.id, event.thread};
  }
  return event;
}

std::optional<Ending> Decoder::read_ending(const Header& header, std::string_view bytes) {
  const auto span = open_spans_.extract(header.span);
  if (!span) return std::nullopt;
  // It need not be the innermost: a Python generator can end its region inside another.
  std::erase(open_events_[span.mapped().thread], span.mapped().event);
  Cursor cursor(bytes);
  Ending ending{span.mapped().event, header.time_ns - start_ns_, read_fields(cursor)};
  if (header.failed) ending.fields.push_back({"failed", {true}});
  return ending;
}

std::vector<Field> Decoder::read_fields(Cursor& cursor) {
  std::vector<Field> fields;
  fields.reserve(4);
  while (!cursor.at_end()) {
    const auto tag = cursor.take<Tag>();
    std::string key = cursor.take_text();
    if (tag == Tag::Close) break;
    Value value = read_value(tag, cursor);
    if (tag != Tag::Object || key != at::impl::kMoreOfTensor) {
      fields.push_back({std::move(key), std::move(value)});
    } else if (has(c10::impl::trace::kValuesLayer)) {
      for (Field& more : fields_of(value))
        fields_of(fields.back().value).push_back(std::move(more));
    }
  }
  return fields;
}

Value Decoder::read_value(Tag tag, Cursor& cursor) {
  switch (tag) {
    case Tag::Truth: return {cursor.take<bool>()};
    case Tag::Integer: return {cursor.take<int64_t>()};
    case Tag::Real: return {cursor.take<double>()};
    case Tag::Text: return {cursor.take_text()};
    case Tag::Integers: return cursor.take_integers(cursor.take<uint32_t>());
    case Tag::Dtype: return {std::string(toString(cursor.take<c10::ScalarType>()))};
    case Tag::Identity: return {number_of(cursor.take<Identity>())};
    case Tag::Tensor: return read_tensor(cursor);
    case Tag::Object: return {read_fields(cursor)};
    case Tag::Device: {
      const auto type = cursor.take<c10::DeviceType>();
      return {c10::Device(type, cursor.take<c10::DeviceIndex>()).str()};
    }
    case Tag::Keys: {
      const auto [known, is_new] = key_names_.try_emplace(cursor.take<uint64_t>());
      if (is_new)
        known->second = c10::impl::key_names(c10::DispatchKeySet::from_raw_repr(known->first));
      return {known->second};
    }
    case Tag::List: {
      std::vector<Value> items;
      for (Field& field : read_fields(cursor)) items.push_back(std::move(field.value));
      return {std::move(items)};
    }
    case Tag::Addresses: {
      std::vector<uintptr_t> addresses(cursor.take<uint32_t>());
      for (uintptr_t& address : addresses) address = cursor.take<uintptr_t>();
      if (!finds_places_) return {};
      if (has(c10::impl::trace::kModuleLayer)) callers_ = places_.find_callers(addresses);
      const Place site = places_.find_site(addresses);
      return {std::vector<Field>{
          {"file", {site.file}}, {"line", {int64_t{site.line}}}, {"function", {site.function}}}};
    }
    default: return {};
  }
}

Value Decoder::read_tensor(Cursor& cursor) {
  const auto state = cursor.take<c10::impl::trace::TensorState>();
  std::vector<Field> fields;
  fields.reserve(9);
  fields.push_back({"tensor", {number_of({Identity::Of::Tensor, state.tensor})}});
  fields.push_back({"storage", {number_of({Identity::Of::Storage, state.storage})}});
  fields.push_back({"dtype", {std::string(toString(state.dtype))}});
  fields.push_back({"sizes", cursor.take_integers(state.dim)});
  fields.push_back({"strides", cursor.take_integers(state.dim)});
  fields.push_back({"bytes", {state.bytes}});
  fields.push_back({"count", {int64_t{state.count}}});
  if (state.offset != 0) fields.push_back({"offset", {state.offset}});
  if (state.version != 0) fields.push_back({"version", {int64_t{state.version}}});
  if (state.device_type != c10::kCPU)
    fields.push_back({"device", {c10::Device(state.device_type, state.device_index).str()}});
  if (state.requires_grad) fields.push_back({"requires_grad", {true}});
  if (state.is_number) fields.push_back({"number", {true}});
  return {std::move(fields)};
}

int64_t Decoder::number_of(Identity object) {
  if (object.of == Identity::Of::Storage && object.address == nullptr) return 0;  // It is sparse.
  Numbering& numbering = objects_[static_cast<size_t>(object.of)];
  const auto [place, is_new] = numbering.by_address.try_emplace(object.address, Known{0, true});
  Known& known = place->second;
  if (object.life == Identity::Life::Ends) {
    // An object with weak pointers ends twice: with its last owner, and with its last weak pointer.
    // And of a node that was never mentioned, there is nothing to say.
    says_nothing_new_ = known.is_dead && (!is_new || object.of == Identity::Of::Node);
    if (says_nothing_new_) return known.number;
  }
  if (known.is_dead || object.life == Identity::Life::Begins) known.number = ++numbering.count;
  known.is_dead = object.life == Identity::Life::Ends;
  return known.number;
}

int64_t Decoder::find(Identity::Of of, const void* address) const {
  const auto& by_address = objects_[static_cast<size_t>(of)].by_address;
  const auto found = by_address.find(address);
  return found != by_address.end() && !found->second.is_dead ? found->second.number : 0;
}

uint32_t Decoder::thread_of(const Header& header) {
  const char* lane = header.thread == 0 ? header.thread_name : nullptr;
  const auto next = static_cast<uint32_t>(threads_.size());
  const auto [place, is_new] = threads_.try_emplace({header.thread, lane}, next);
  if (is_new) open_events_.emplace_back();
  return place->second;
}

}  // namespace glass::impl
