#include <glass/impl/Attribution.h>
#include <glass/impl/Describe.h>

namespace glass::impl {

uint32_t Attribution::index_of(const std::string& path) {
  const auto [known, is_new] = indices_.try_emplace(path, static_cast<uint32_t>(paths_.size()));
  if (is_new) paths_.push_back(&known->first);
  return known->second;
}

void Attribution::learn(const Event& event, const std::vector<Caller>& callers) {
  const Row outer = event.parent ? rows_[*event.parent] : Row{};
  Row row{.parent = event.parent ? static_cast<int64_t>(*event.parent) : -1,
          .scope = outer.scope,
          .phase = outer.phase,
          .is_in_call = outer.is_in_call};
  const std::string& kind = event.kind;
  if (kind == "op") {
    row.is_in_call = true;
  } else if (kind == "module") {
    row.from = From::Itself;
    row.module = index_of(event.name);
    row.scope = static_cast<int64_t>(event.id);
    row.is_in_call = false;
    if (row.phase == Phase::Optimizer) row.phase = Phase::Forward;  // A closure runs the model.
  } else if (kind == "backward" || kind == "optimizer") {
    row.from = From::Itself;
    row.phase = kind == "backward" ? Phase::Backward : Phase::Optimizer;
    row.is_in_call = true;
  } else if (kind == "node_run") {
    row.from = From::Node;
    row.key = event["node"].integer();
  } else if (kind == "node") {
    recorded_at_.try_emplace(event["node"].integer(), event.id);
    for (const Value& edge : event["edges"].items()) {
      if (!edge["leaf"].is_null())
        leaves_[edge["node"].integer()] = edge["leaf"]["tensor"].integer();
    }
  } else if (kind == "enqueue") {
    enqueues_[{event["device"].text(), event["work"].integer()}] = event.id;
  } else if (kind == "work") {
    if (const auto queued = enqueues_.extract({event["device"].text(), event["work"].integer()})) {
      row.from = From::Enqueue;
      row.key = static_cast<int64_t>(queued.mapped());
      row.phase = rows_[queued.mapped()].phase;
    }
  }
  if (!outer.is_in_call && !callers.empty()) note_deed(event, outer, callers);
  rows_.push_back(row);
}

void Attribution::note_deed(const Event& event, const Row& outer,
                            const std::vector<Caller>& callers) {
  std::vector<Deed>& deeds = deeds_[{event.thread, outer.scope}];
  if (event.kind == "module") {
    deeds.push_back({Deed::Kind::Module, event.id, event.name});
  } else if (event.kind == "backward" || event.kind == "optimizer") {
    deeds.push_back({Deed::Kind::Barrier, event.id});
  } else if (event.kind == "op") {
    deeds.push_back({Deed::Kind::Operator, event.id, "", callers});
    for_each_tensor(event["inputs"], [&](const Value& tensor) {
      deeds.back().arguments.push_back(tensor["tensor"].integer());
    });
  }
}

void Attribution::conclude(const Asides& asides) {
  for (auto& [where, deeds] : deeds_) {
    if (asides.classes.empty()) break;
    infer_modules(deeds, asides);
    for (const Deed& deed : deeds) {
      if (deed.kind != Deed::Kind::Operator || deed.path.empty()) continue;
      if (where.second >= 0 && !is_within(deed.path, module_of(where.second))) continue;
      rows_[deed.event].from = From::Itself;
      rows_[deed.event].module = index_of(deed.path);
    }
  }
  deeds_.clear();

  // [attribute]
  // Whatever an event takes its module from came before it, so one sweep is enough.
  for (Row& row : rows_) {
    if (row.from == From::Parent && row.parent >= 0) row.module = rows_[row.parent].module;
    if (row.from == From::Enqueue) row.module = rows_[row.key].module;
    if (row.from != From::Node) continue;
    if (const auto leaf = leaves_.find(row.key); leaf != leaves_.end()) {
      const auto member = asides.members.find(leaf->second);
      if (member != asides.members.end()) row.module = index_of(member->second.module);
    } else if (const auto recorded = recorded_at_.find(row.key); recorded != recorded_at_.end()) {
      row.module = rows_[recorded->second].module;
    }
  }
  // [attribute]
}

}  // namespace glass::impl
