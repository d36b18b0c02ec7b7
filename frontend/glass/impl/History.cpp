#include <ATen/core/TensorBody.h>
#include <glass/impl/Describe.h>
#include <glass/impl/History.h>
#include <glass/impl/Paths.h>

namespace trace = c10::impl::trace;

namespace glass::impl {

using c10::str;

History::History(const Tape& tape)
    : provenance{.layers = names_of(tape.layers), .dropped = tape.dropped()},
      numbers_(tape.play([&](Event& event) { events.push_back(slimmed(std::move(event))); })) {
  gather();
}

History::History(Record record)
    : events(std::move(record.events)), provenance(std::move(record.provenance)) {
  gather();
}

void History::gather() {
  // An answer may be passed on, so it names files as a saved trace does.
  std::unordered_map<std::string, std::string> files;
  for (Event& event : events) {
    if (event.site.file.empty()) continue;
    const auto [file, is_new] = files.try_emplace(event.site.file);
    if (is_new) file->second = shareable(event.site.file);
    event.site.file = file->second;
  }

  for (const Event& event : events) note(event);
  for (const Event& event : events) {
    if (event.kind == "op") note_results(event);
  }
  assign_roles();

  ends_.resize(events.size());
  for (size_t id = events.size(); id-- > 0;) {
    ends_[id] = std::max(ends_[id], id + 1);
    if (const auto parent = events[id].parent) ends_[*parent] = std::max(ends_[*parent], ends_[id]);
  }
}

void History::note(const Event& event) {
  for_each_tensor(event.fields, [&](const Value& state) { note_state(state); });
  const auto number = [&](const char* key) { return event[key].integer(); };
  const auto tensor_in = [&](const char* key) { return event[key]["tensor"].integer(); };
  const std::string& kind = event.kind;

  if (kind == "tensor_new") {
    Tensor& tensor = tensors[number("tensor")];
    tensor.birth = &event;
    tensor.storage = number("storage");
    tensor.alias_of = number("alias_of");
    Storage& storage = storages[tensor.storage];
    if (storage.first_tensor == 0) storage.first_tensor = number("tensor");
  } else if (kind == "tensor_free") {
    tensors[number("tensor")].is_alive = false;
  } else if (kind.starts_with("storage_")) {
    note_storage(event);
  } else if (kind == "view") {
    tensors[tensor_in("view")].base = tensor_in("base");
  } else if (kind == "label") {
    tensors[tensor_in("target")].label = event.name;
  } else if (kind == "grad") {
    tensors[tensor_in("leaf")].grad = tensor_in("grad");
  } else if (kind == "node") {
    note_node(event);
  } else if (kind == "save") {
    nodes[number("node")].name = event["node_name"].text();
    nodes[number("node")].saves.push_back(&event);
  } else if (kind == "unsave" || kind == "node_free") {
    nodes[number("node")].saves.clear();
    nodes[number("node")].is_alive = kind == "unsave";
  }
}

void History::note_state(const Value& state) {
  Tensor& tensor = tensors[state["tensor"].integer()];
  tensor.state = &state;
  tensor.storage = state["storage"].integer();
  Storage& storage = storages[tensor.storage];
  storage.bytes = state["bytes"].integer();
  if (storage.device.empty()) storage.device = device_of(state);
  if (storage.first_tensor == 0) storage.first_tensor = state["tensor"].integer();
}

void History::note_node(const Event& event) {
  const int64_t number = event["node"].integer();
  nodes[number].name = event.name;
  nodes[number].birth = &event;
  tensors[event["result"]["tensor"].integer()].node = number;
  if (!event["wraps"].is_null()) nodes[event["wraps"].integer()].owners.push_back(number);
  for (const Value& edge : event["edges"].items()) {
    if (edge.is_null()) continue;
    Node& next = nodes[edge["node"].integer()];
    next.name = edge["name"].text();
    next.leaf = edge["leaf"]["tensor"].integer();
    next.owners.push_back(number);
    if (next.leaf != 0) storages[edge["leaf"]["storage"].integer()].is_leaf = true;
  }
}

void History::note_storage(const Event& event) {
  Storage& storage = storages[event["storage"].integer()];
  storage.bytes = event["bytes"].integer();
  if (event.kind == "storage_new") {
    storage.birth = &event;
    storage.device = event["device"].text();
    storage.role = Role::Temporary;
    storage.module = event["module"].text();
  } else if (event.kind == "storage_free") {
    storage.death = &event;
  }
}

// Of two roles the first in `Role` wins: a weight that a node saved is still a parameter.
void History::assign_roles() {
  const auto assign = [&](const Value& tensor, Role role, const Event& teller) {
    Storage& storage = storages[tensor["storage"].integer()];
    const bool is_named = teller.kind == "role";
    if (role > storage.role || (role == storage.role && !(is_named && storage.name.empty())))
      return;
    storage.role = role;
    if (is_named) storage.name = teller.name;
    if (is_named) storage.key = teller["key"].text();
    if (role != Role::Activation || storage.birth == nullptr)
      storage.module = teller["module"].text();
  };
  bool names_parameters = false;
  for (const Event& event : events) {
    if (event.kind == "save") assign(event["saved"], Role::Activation, event);
    if (event.kind == "grad") assign(event["grad"], Role::Gradient, event);
    if (event.kind != "role") continue;
    names_parameters = true;
    const std::string& role = event["role"].text();
    assign(event["target"],
           role == "gradient"          ? Role::Gradient
           : role == "optimizer_state" ? Role::OptimizerState
                                       : Role::Parameter,
           event);
  }
  for (auto& [number, storage] : storages) {
    if (storage.is_leaf && !names_parameters) storage.role = Role::Parameter;
  }
}

// Outer calls come first, so the first to return a tensor that it was not given is its maker.
void History::note_results(const Event& op) {
  for_each_tensor(op["outputs"], [&](const Value& result) {
    const int64_t number = result["tensor"].integer();
    Tensor& tensor = tensors[number];
    bool was_given = tensor.birth != nullptr && tensor.birth->id < op.id;
    for_each_tensor(op["inputs"],
                    [&](const Value& input) { was_given |= input["tensor"].integer() == number; });
    if (tensor.maker == nullptr && !was_given) tensor.maker = &op;
  });
}

int64_t History::find(const at::Tensor& tensor) const {
  using Of = trace::Identity::Of;
  TORCH_CHECK(tensor.defined(), "a trace knows nothing of an undefined tensor");
  TORCH_INTERNAL_ASSERT(numbers_);
  const auto known = tensors.find(numbers_->find(Of::Tensor, tensor.unsafeGetTensorImpl()));
  // Since the trace stopped, another tensor may have taken the address.
  const auto is_same = [&](const Tensor& seen) {
    return seen.storage == numbers_->find(Of::Storage, tensor.storage().unsafeGetStorageImpl()) &&
           (seen.state == nullptr ||
            ((*seen.state)["dtype"].text() == toString(tensor.scalar_type()) &&
             (*seen.state)["sizes"].integers() == tensor.sizes().vec()));
  };
  TORCH_CHECK_VALUE(known != tensors.end() && is_same(known->second),
                    "the trace has not seen this ", tensor.scalar_type(), tensor.sizes(),
                    provenance.dropped > 0
                        ? ", perhaps because it dropped events"
                        : ": it must be made or used while the trace is recording");
  return known->first;
}

int64_t History::find(std::string_view label) const {
  const auto found = std::find_if(events.rbegin(), events.rend(), [&](const Event& event) {
    return event.kind == "label" && event.name == label;
  });
  TORCH_CHECK_VALUE(found != events.rend(), "no tensor in the trace is labelled ",
                    in_quotes(label));
  return (*found)["target"]["tensor"].integer();
}

std::vector<const Event*> History::inside(const Event& event) const {
  std::vector<const Event*> found;
  for (size_t id = event.id + 1; id < end_of(event); ++id) {
    if (events[id].thread != event.thread) continue;
    if (events[id].depth <= event.depth) break;
    found.push_back(&events[id]);
  }
  return found;
}

std::vector<const Event*> History::callers(const Event& event) const {
  std::vector<const Event*> found;
  for (auto id = event.parent; id; id = events[*id].parent) {
    if (events[*id].kind == "op" || events[*id].kind == "node_run") found.push_back(&events[*id]);
  }
  std::ranges::reverse(found);
  return found;
}

const Event* History::around(const Event& event, std::string_view kind) const {
  for (auto id = event.parent; id; id = events[*id].parent) {
    if (events[*id].kind == kind) return &events[*id];
  }
  return nullptr;
}

const Event* History::outermost_op(const Event& event) const {
  const Event* found = nullptr;
  for (std::optional<size_t> id = event.id; id; id = events[*id].parent) {
    if (events[*id].kind == "node_run") break;
    if (events[*id].kind == "op") found = &events[*id];
  }
  return found;
}

Place History::site_of(const Event& event) const {
  for (std::optional<size_t> id = event.id; id;) {
    const Event& next = events[*id];
    if (next.kind != "region" && !next.site.str().empty()) return next.site;
    const auto node = next.kind == "node_run" ? nodes.find(next["node"].integer()) : nodes.end();
    const Event* birth = node != nodes.end() ? node->second.birth : nullptr;
    id = birth != nullptr && birth->id < next.id ? birth->id : next.parent;
  }
  return {};
}

Finding History::finding_at(const Event& event, std::string kind) const {
  return {.kind = std::move(kind),
          .event = event.id,
          .module = event["module"].text(),
          .site = site_of(event)};
}

std::string History::op_name(const Event& op) const {
  const Event* caller = around(op, "node_run");
  if (caller == nullptr) caller = around(op, "optimizer");
  if (caller == nullptr) caller = outermost_op(op);
  return caller == nullptr || caller == &op ? op.name : str(op.name, " (in ", caller->name, ")");
}

std::string History::at_site(const Event& event) const {
  for (std::optional<size_t> id = event.id; id; id = events[*id].parent) {
    const Place& site = events[*id].site;
    // The line where a region or a module begins is not that of everything inside it.
    if (events[*id].kind != "region" && events[*id].kind != "module" && !site.str().empty())
      return (site.line > 0 ? " at " : " in ") + printable(site.str());
  }
  return "";
}

std::string History::tensor_name(int64_t number) const {
  const Tensor& tensor = tensors.at(number);
  // An alias that no call returned, such as a saved tensor, goes by the label of its original.
  const bool borrows_label = tensor.label.empty() && tensor.maker == nullptr &&
                             tensors.contains(tensor.alias_of) &&
                             !tensors.at(tensor.alias_of).label.empty();
  return str(
      "tensor #", number, tensor.label.empty() ? "" : " " + in_quotes(tensor.label),
      tensor.state != nullptr ? " " + tensor_text(*tensor.state) : "",
      borrows_label ? " (an alias of " + in_quotes(tensors.at(tensor.alias_of).label) + ")" : "");
}

std::string History::origin(const Event* birth) const {
  if (birth == nullptr) return "older than the trace";
  const std::vector<const Event*> calls = callers(*birth);
  return (calls.empty() ? "made outside any operator" : "made by " + calls[0]->name) +
         at_site(*birth);
}

bool History::has_layer(std::string_view name) const {
  return std::ranges::find(provenance.layers, name) != provenance.layers.end();
}

std::vector<std::string> History::caveats(std::initializer_list<std::string_view> needed) const {
  std::vector<std::string> sentences;
  for (const std::string_view layer : needed) {
    if (!has_layer(layer))
      sentences.push_back(str("The layer ", layer, " was not recorded, so this may be wrong."));
  }
  if (provenance.dropped > 0) {
    sentences.push_back(str("The trace dropped ",
                            counted(static_cast<int64_t>(provenance.dropped), "event"),
                            ", so this holds only for the stretch that it kept."));
  }
  return sentences;
}

std::string History::caveat(std::initializer_list<std::string_view> needed) const {
  std::string text;
  for (const std::string& sentence : caveats(needed)) text += str("(", sentence, ")\n");
  return text;
}

std::string place_text(const Finding& finding) {
  const std::string site = finding.site.str();
  return str(finding.module.empty() ? "" : " in ", finding.module,
             site.empty()            ? ""
             : finding.site.line > 0 ? " at "
                                     : " in ",
             site);
}

}  // namespace glass::impl
