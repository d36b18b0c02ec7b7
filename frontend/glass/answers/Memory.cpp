// Where does my memory go?
//
// Memory counts by storage, as it is requested: an allocator's rounding and its cache are not here.
#include <glass/answers/Answers.h>
#include <glass/answers/MemoryTable.h>
#include <glass/impl/Describe.h>

#include <set>

namespace glass::impl {
namespace {

using c10::str;
using Storage = History::Storage;

bool is_alive_after(const Storage& storage, size_t event) {
  return birth_of(storage) <= event && event < death_of(storage);
}

// The storages of one device. A storage that grew counts at the size that it then had.
class Usage {
 public:
  Usage(const History& history, std::string name) : device(std::move(name)), history_(history) {
    for (const Event& event : history.events) {
      if (event.kind == "storage_grow") growths_.emplace(event["storage"].integer(), &event);
    }
    Lifetimes lifetimes;
    for (const auto& [number, storage] : history.storages) {
      if (number == 0 || storage.device != device) continue;
      numbers_.push_back(number);
      size_t since = birth_of(storage);
      for (auto [grow, end] = growths_.equal_range(number); grow != end; ++grow) {
        lifetimes.add(since, grow->second->id, (*grow->second)["old_bytes"].integer());
        since = grow->second->id;
      }
      lifetimes.add(since, death_of(storage), storage.bytes);
    }
    peak = lifetimes.peak();
  }

  MemoryTable table_after(size_t event) const {
    MemoryTable table;
    for (const int64_t number : numbers_) {
      const Storage& storage = history_.storages.at(number);
      table.add(storage.module, storage.role, bytes_after(number, event));
    }
    return table;
  }

  // What the step itself has made and still holds, with like storages of like modules as one.
  std::vector<std::string> largest_after(size_t event) const {
    struct Kind {
      int64_t bytes = 0;
      int64_t count = 0;
    };
    std::map<std::string, Kind> kinds;
    for (const int64_t number : numbers_) {
      const Storage& storage = history_.storages.at(number);
      if (storage.birth == nullptr || storage.role < Role::Activation) continue;
      const int64_t bytes = bytes_after(number, event);
      if (bytes == 0) continue;
      Finding place = history_.finding_at(*storage.birth, "");
      place.module = pattern_of(place.module);
      const Event* op = history_.outermost_op(*storage.birth);
      Kind& kind =
          kinds[str(storage.role == Role::Activation ? "activations" : "temporaries",
                    op != nullptr ? " from " + history_.op_name(*op) : "", place_text(place))];
      kind.bytes += bytes;
      ++kind.count;
    }
    std::multimap<int64_t, std::string, std::greater<>> by_size;
    for (const auto& [text, kind] : kinds) {
      by_size.emplace(kind.bytes, str(bytes_text(kind.bytes), " of ", text, ", in ",
                                      counted(kind.count, "storage")));
    }
    constexpr size_t kMostLines = 5;
    std::vector<std::string> lines;
    for (auto each = by_size.begin(); each != by_size.end() && lines.size() < kMostLines; ++each)
      lines.push_back(each->second);
    return lines;
  }

  std::string device;
  Lifetimes::Peak peak;

 private:
  int64_t bytes_after(int64_t number, size_t event) const {
    const Storage& storage = history_.storages.at(number);
    if (!is_alive_after(storage, event)) return 0;
    for (auto [grow, end] = growths_.equal_range(number); grow != end; ++grow) {
      if (grow->second->id > event) return (*grow->second)["old_bytes"].integer();
    }
    return storage.bytes;
  }

  const History& history_;
  std::vector<int64_t> numbers_;
  std::multimap<int64_t, const Event*> growths_;
};

Finding describe_peak(const History& history, const Usage& usage) {
  const Event& event = history.events[usage.peak.event];
  Finding finding = history.finding_at(event, "peak");
  finding.bytes = usage.peak.bytes;
  const Event* op = history.outermost_op(event);
  finding.text =
      str("The peak comes", op != nullptr ? " with " + history.op_name(*op) : "",
          event.kind.starts_with("storage_") ? place_text(finding) : " at the start",
          event["step"].is_null() ? "" : str(", in step ", event["step"].integer()), ".");
  finding.details = usage.largest_after(event.id);
  return finding;
}

void append(std::vector<Finding>& findings, std::vector<Finding> more) {
  for (Finding& finding : more) findings.push_back(std::move(finding));
}

}  // namespace

std::vector<std::string> devices_by_peak(const History& history) {
  std::set<std::string> names;
  for (const auto& [number, storage] : history.storages) {
    if (number != 0 && !storage.device.empty() && storage.device != "meta")
      names.insert(storage.device);
  }
  std::set<std::tuple<bool, int64_t, std::string>> ranked;
  for (const std::string& name : names) {
    if (const int64_t bytes = Usage(history, name).peak.bytes; bytes > 0)
      ranked.emplace(name == "cpu", -bytes, name);
  }
  std::vector<std::string> devices;
  devices.reserve(ranked.size());
  for (const auto& entry : ranked) devices.push_back(std::get<std::string>(entry));
  return devices;
}

Report peak_memory(const History& history) {
  Report report{.question = "memory", .title = "Where does my memory go?"};
  report.findings = find_leaks(history);
  report.summary = "The trace saw no memory in use.";
  for (const std::string& device : devices_by_peak(history)) {
    const Usage usage(history, device);
    const MemoryTable table = usage.table_after(usage.peak.event);
    if (report.tables.empty()) {
      report.summary = str("At its peak, ", device, " held ", bytes_text(usage.peak.bytes), ": ",
                           table.shares_text(), ".",
                           report.findings.empty() ? "" : " Memory piles up as the run goes on.");
      report.findings.push_back(describe_peak(history, usage));
      append(report.findings, suggest_checkpoints(history, device));
    }
    report.tables.push_back(table.table(str("On ", device, ", at its peak")));
  }
  report.notes = history.caveats({"memory", "autograd", "operator"});
  return report;
}

Report memory_at_end(const History& history, const std::string& device) {
  Report report{.question = "memory", .title = "Where does my memory go?"};
  const Usage usage(history, device);
  const MemoryTable table = usage.table_after(history.events.size());
  if (table.total() == 0) return report;
  report.summary = str("The trace knows of ", bytes_text(table.total()), " on ", device, ": ",
                       table.shares_text(), ".");
  report.findings = find_leaks(history);
  if (auto largest = usage.largest_after(history.events.size()); !largest.empty()) {
    report.findings.push_back(
        {.kind = "peak", .text = "The largest that it saw being made:", .details = largest});
  }
  append(report.findings, suggest_checkpoints(history, device));
  report.tables.push_back(table.table(str("On ", device, ", now")));
  const auto is_step = [](const Event& event) {
    return event.kind == "optimizer" || event["role"].text() == "optimizer_state";
  };
  if (std::ranges::none_of(history.events, is_step))
    report.notes = {"An optimizer's state is not counted until the trace has seen a step."};
  return report;
}

}  // namespace glass::impl
