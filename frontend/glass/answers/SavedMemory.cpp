// Which saved tensors take the memory?
#include <glass/answers/Answers.h>
#include <glass/impl/Describe.h>

namespace glass {
namespace {

using c10::str;
using impl::History;

int64_t storage_of(const Event& save) { return save["saved"]["storage"].integer(); }
int64_t bytes_of(const Event& save) { return save["saved"]["bytes"].integer(); }

// Follows what the nodes hold. Memory counts by storage: once, however many nodes share it, and
// whole, however little of it a view shows.
// Weights are left out, since they would be there if nothing had saved them.
struct Ledger {
  void apply(const History& history, const Event& event) {
    if (event.kind == "save") {
      const History::Storage& storage = history.storages.at(storage_of(event));
      if (storage.is_leaf || storage.role == impl::Role::Parameter) return;
      by_node[event["node"].integer()].push_back(&event);
      Held& held = by_storage[storage_of(event)];
      if (held.saves++ == 0) bytes += held.bytes = bytes_of(event);
    } else if (event.kind == "unsave" || event.kind == "node_free") {
      const auto node = by_node.extract(event["node"].integer());
      if (!node) return;
      for (const Event* save : node.mapped()) {
        Held& held = by_storage[storage_of(*save)];
        if (--held.saves == 0) bytes -= held.bytes;
      }
    }
  }

  struct Held {
    int64_t saves = 0;
    int64_t bytes = 0;
  };

  std::map<int64_t, std::vector<const Event*>> by_node;
  std::unordered_map<int64_t, Held> by_storage;
  int64_t bytes = 0;
};

Ledger ledger_at_peak(const History& history) {
  Ledger ledger;
  int64_t peak = 0;
  size_t events_to_peak = 0;
  for (const Event& event : history.events) {
    ledger.apply(history, event);
    if (event.kind != "save" || ledger.bytes < peak) continue;
    peak = ledger.bytes;
    events_to_peak = event.id + 1;
  }
  ledger = {};
  for (size_t id = 0; id < events_to_peak; ++id) ledger.apply(history, history.events[id]);
  return ledger;
}

// `saves` are all of one storage.
std::string describe(const History& history, const std::vector<const Event*>& saves) {
  constexpr size_t kMostSavers = 4;
  const int64_t number = storage_of(*saves[0]);
  const History::Storage& storage = history.storages.at(number);
  const std::string& label = history.tensors.at(storage.first_tensor).label;
  std::string text = str("  ", impl::bytes_text(bytes_of(*saves[0])), " in storage #", number,
                         label.empty() ? "" : " " + impl::in_quotes(label), ", ",
                         history.origin(storage.birth), "\n");
  for (size_t i = 0; i < std::min(saves.size(), kMostSavers); ++i) {
    const Event& save = *saves[i];
    text += str("    `", save.name, "` of ", save["node_name"].text(), ", a ",
                impl::tensor_text(save["saved"]), ", saved", history.at_site(save), "\n");
  }
  if (saves.size() <= kMostSavers) return text;
  return str(text, "    and ", saves.size() - kMostSavers, " more\n");
}

}  // namespace

std::string impl::saved_memory(const History& history) {
  constexpr size_t kMostStorages = 20;
  const Ledger ledger = ledger_at_peak(history);
  std::map<int64_t, std::vector<const Event*>> by_storage;
  for (const auto& [node, saves] : ledger.by_node) {
    for (const Event* save : saves) by_storage[storage_of(*save)].push_back(save);
  }
  const std::string caveat = history.caveat({"autograd", "memory"});
  if (by_storage.empty()) return "No tensor was saved for backward, weights apart.\n" + caveat;

  std::vector<std::vector<const Event*>> rows;
  int64_t older_bytes = 0;
  for (auto& [storage, saves] : by_storage) {
    if (history.storages.at(storage).birth == nullptr) older_bytes += bytes_of(*saves[0]);
    rows.push_back(std::move(saves));
  }
  std::ranges::sort(
      rows, {}, [](const auto& row) { return std::pair(-bytes_of(*row[0]), storage_of(*row[0])); });

  std::string text = str("At their peak, saved tensors held ", impl::bytes_text(ledger.bytes),
                         " in ", impl::counted(std::ssize(rows), "storage"));
  if (older_bytes > 0)
    text += ", of which " + impl::bytes_text(older_bytes) + " older than the trace";
  text += ":\n";
  for (size_t i = 0; i < std::min(rows.size(), kMostStorages); ++i)
    text += describe(history, rows[i]);
  if (rows.size() > kMostStorages) text += str("  and ", rows.size() - kMostStorages, " smaller\n");
  return text + caveat;
}

}  // namespace glass
