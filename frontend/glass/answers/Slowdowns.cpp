// Why is it slow?
//
// This ranks the time that goes on something other than the model's arithmetic. Each cost is
// charged to the user's line that caused it, and only once: the copies and the wait inside a
// fallback are the fallback's.
#include <glass/answers/Answers.h>
#include <glass/impl/Describe.h>

namespace glass::impl {
namespace {

using c10::str;

struct Cause {
  const char* kind;
  std::string what;  // What the call does, as the rest of a sentence.
  std::string remedy;
  std::string detail{};
};

constexpr const char* kReadRemedy =
    "keep the value in a tensor, such as total += loss.detach(), and read it once in many steps";

bool reads_a_number(const Event& op) {
  const std::string_view name = bare_name(op);
  return name == "item" || name == "_local_scalar_dense" || name == "is_nonzero" ||
         name == "equal" || name == "allclose";
}

Cause cause_of_wait(const Event& sync, const Event* op) {
  Cause cause{"wait", "waits for " + sync["device"].text(), ""};
  if (op == nullptr) {
    cause.remedy = "synchronize only to take a time; let streams wait for each other with events";
  } else if (reads_a_number(*op)) {
    cause.remedy = kReadRemedy;
  } else if (const std::string_view name = bare_name(*op);
             name == "to" || name == "_to_copy" || name == "copy_") {
    const Value& source = (*op)["inputs"][name == "copy_" ? "src" : "self"];
    cause.remedy = device_of(source) == "cpu"
                       ? "make the tensor on the device, or pin it and pass non_blocking=True"
                       : "leave the tensor on the device, and fetch many at once";
  } else {
    cause.remedy =
        "the host needs a value, such as the size of a result: use where() or a mask of fixed "
        "shape";
  }
  return cause;
}

Cause cause_of_copy(const Event& copy) {
  const std::string& reason = copy.name;
  const char* remedy =
      reason == "convert"     ? "give the operands one dtype, or convert once outside the loop"
      : reason == "gradient"  ? "give the parameter the layout in which its gradient comes"
      : reason == "overwrite" ? "use the form of the call that returns a new tensor"
                              : "make the tensor in the layout that this call needs, or compile";
  return {"copy", "copies a tensor", remedy,
          str("a ", tensor_text(copy["source"]), ", because ", copy["why"].text())};
}

class Costs {
 public:
  explicit Costs(const History& history) : history_(history), queued_(history.events.size()) {
    std::unordered_map<int64_t, int64_t> work;
    for (const Event& event : history.events) {
      if (event.kind == "work") work[event["work"].integer()] = event.duration_ns.value_or(0);
      if (event.kind == "optimizer") last_update_ = event["step"].integer();
      has_device_ |= event.kind == "enqueue";
    }
    for (const Event& event : history.events) {
      if (event.kind != "enqueue") continue;
      for (auto id = event.parent; id; id = history.events[*id].parent)
        queued_[*id] += work[event["work"].integer()];
    }

    std::vector<bool> is_charged(history.events.size());
    for (const Event& event : history.events) {
      is_charged[event.id] = event.parent && is_charged[*event.parent];
      if (is_charged[event.id]) continue;
      is_charged[event.id] = examine(event);
      if (event.kind == "op" && history.outermost_op(event) == &event) extend_run(event);
    }
    for (auto& [thread, run] : runs_) end_run(run);
  }

  std::vector<Finding> ranked() const {
    std::vector<Finding> findings;
    for (const auto& [key, group] : groups_) {
      // The first step also builds the model, which never recurs.
      if (group.finding.kind == "tiny" && group.last_step == 1 && last_update_ > 1) continue;
      Finding& finding = findings.emplace_back(group.finding);
      finding.text =
          str(duration_text(finding.ns), ": ", group.subject, place_text(finding), " ", group.what,
              finding.count > 1 ? str(", ", finding.count, " times") : "",
              finding.bytes > 0 ? str(", ", bytes_text(finding.bytes), " in all") : "", ".");
    }
    std::ranges::stable_sort(findings, std::greater(), &Finding::ns);
    return findings;
  }

 private:
  struct Group {
    Finding finding;
    std::string subject;
    std::string what;
    int64_t last_step = 0;
  };

  // A call takes as long as the host or the device needs for it, whichever is slower.
  int64_t time_of(const Event& event) const {
    return std::max(event.duration_ns.value_or(0), queued_[event.id]);
  }

  Finding& charge(const Event& event, int64_t ns, const Cause& cause, std::string subject = "") {
    if (subject.empty()) {
      const Event* op = history_.outermost_op(event);
      const Event* node = history_.around(event, "node_run");
      subject = op != nullptr     ? history_.op_name(*op)
                : node != nullptr ? node->name
                                  : "the program";
    }
    Finding here = history_.finding_at(event, cause.kind);
    const std::string key =
        str(cause.kind, subject, here.site.str(), pattern_of(here.module), cause.remedy);
    const auto [group, is_new] = groups_.try_emplace(key, Group{here, subject, cause.what});
    Finding& finding = group->second.finding;
    if (is_new) finding.remedy = cause.remedy;
    if (is_new && !cause.detail.empty()) finding.details = {cause.detail};
    if (finding.module != here.module) finding.module = pattern_of(here.module);
    group->second.last_step = event["step"].integer();
    finding.ns += ns;
    ++finding.count;
    return finding;
  }

  // Returns whether the cost covers all that is inside the event.
  bool examine(const Event& event) {
    const std::string& kind = event.kind;
    if (kind == "sync") {
      charge(event, time_of(event), cause_of_wait(event, history_.outermost_op(event)));
    } else if (kind == "fallback") {
      charge(event, time_of(event),
             {"fallback", str("runs on the CPU, with copies from and to ", event["device"].text()),
              "use an operator that the device has, or move this out of the loop",
              event["reason"].text()});
    } else if (kind == "rule" && event.name == "loop") {
      charge(event, time_of(event),
             {"fallback", "has no batching rule, so vmap runs it once for each example",
              "write it with operators that have rules, or batch it by hand"});
    } else if (kind == "batch_wait") {
      charge(event, time_of(event),
             {"loader", "waits for its workers",
              "raise num_workers, keep them with persistent_workers, or prepare the data ahead"},
             "the data loader");
    } else if (kind == "batch") {
      if (!event["worker"].is_null()) return true;  // The program does not wait for it.
      charge(event, time_of(event),
             {"loader", "makes a batch while the model waits", "give it workers, by num_workers"},
             "the data loader");
    } else if (kind == "compile") {
      charge(event, time_of(event),
             {"compile", "compiles or loads a kernel", "nothing, unless it recurs in later steps"});
    } else {
      if (kind == "copy") examine_copy(event);
      if (kind == "op") examine_read(event);
      return false;
    }
    return true;
  }

  // The operator that does the copying comes next.
  void examine_copy(const Event& copy) {
    if (was_asked_for(history_, copy)) return;
    int64_t ns = 0;
    constexpr size_t kFurthest = 64;
    for (size_t id = copy.id + 1; id < std::min(copy.id + kFurthest, queued_.size()); ++id) {
      const Event& next = history_.events[id];
      if (next.thread != copy.thread) continue;
      if (next.depth < copy.depth) break;
      if (next.kind != "op" && next.kind != "kernel") continue;
      ns = time_of(next);
      if (!mentions(bare_name(next), {"empty"})) break;
    }
    charge(copy, ns, cause_of_copy(copy)).bytes += copy["bytes"].integer();
  }

  // On the CPU a read waits for nothing. It is named all the same, since it will on a GPU.
  void examine_read(const Event& op) {
    if (has_device_ || !reads_a_number(op) || history_.outermost_op(op) != &op) return;
    if (op["phase"].text() == "optimizer") return;  // Its count of steps stays on the CPU.
    charge(op, time_of(op),
           {"read", "reads a value", kReadRemedy,
            "that is cheap on the CPU, but it ends a compiled segment, and would wait for a GPU"});
  }

  // Calls so small that launching them costs more than their arithmetic.
  void extend_run(const Event& op) {
    constexpr int64_t kTiny = 1024;
    bool has_kernel = false;
    for (const Event* inner : history_.inside(op)) has_kernel |= inner->kind == "kernel";
    if (!has_kernel) return;
    // An optimizer makes its state once, and counts its steps on the host. Neither can be helped.
    if (op["phase"].text() == "optimizer" && !op["outputs"].items().empty()) {
      const Value& result = op["outputs"].items()[0];
      const bool is_count = result["sizes"].items().empty() && device_of(result) == "cpu";
      if (is_count || bare_name(op).ends_with("_like")) return;
    }
    bool is_tiny = true;
    for_each_tensor(op.fields,
                    [&](const Value& tensor) { is_tiny &= elements_of(tensor) <= kTiny; });
    std::vector<const Event*>& run = runs_[op.thread];
    is_tiny ? run.push_back(&op) : end_run(run);
  }

  // A long run is charged to its lines, each of which must have a fair part in it.
  void end_run(std::vector<const Event*>& run) {
    constexpr size_t kLongRun = 16;
    std::map<std::string, std::vector<const Event*>> by_line;
    if (run.size() >= kLongRun) {
      for (const Event* op : run) by_line[history_.site_of(*op).str()].push_back(op);
    }
    for (const auto& [line, ops] : by_line) {
      if (ops.size() < kLongRun / 4) continue;
      std::map<std::string, size_t> repeats;
      for (const Event* op : ops) ++repeats[(*op)["module"].text() + op->name];
      const bool is_loop = std::ranges::any_of(
          repeats, [](const auto& repeat) { return repeat.second >= kLongRun / 2; });
      for (const Event* op : ops) {
        const char* remedy = (*op)["phase"].text() == "optimizer"
                                 ? "update all the parameters at once, with the _foreach_ operators"
                             : is_loop
                                 ? "replace the loop by one call on a whole tensor"
                                 : "use a larger batch, or torch.compile, which fuses such calls";
        charge(*op, time_of(*op),
               {"tiny", "launches a tiny kernel", remedy,
                str("in runs of ", kLongRun, " or more, such as ", call_text(*op))},
               "the code");
      }
    }
    run.clear();
  }

  const History& history_;
  std::vector<int64_t> queued_;  // For each event, the device's time on the work that it queued.
  bool has_device_ = false;
  int64_t last_update_ = 0;  // The last step that reached its optimizer.
  std::map<std::string, Group> groups_;
  std::map<uint32_t, std::vector<const Event*>> runs_;  // For each thread.
};

Table totals_of(const std::vector<Finding>& findings) {
  static constexpr std::pair<const char*, const char*> kCauses[] = {
      {"wait", "waits for a device"}, {"read", "reads of values"}, {"copy", "hidden copies"},
      {"fallback", "fallbacks"},      {"loader", "loader stalls"}, {"tiny", "tiny kernels"},
      {"compile", "compiling"}};
  Table table{
      "By cause", "cause", {{"time", Table::Unit::Nanoseconds}, {"times", Table::Unit::Count}}, {}};
  for (const auto& [kind, name] : kCauses) {
    Table::Row row{name, {0, 0}};
    for (const Finding& finding : findings) {
      if (finding.kind != kind) continue;
      row.numbers[0] += finding.ns;
      row.numbers[1] += finding.count;
    }
    if (row.numbers[1] > 0) table.rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(table.rows, std::greater(), &Table::Row::numbers);
  return table;
}

}  // namespace

Report slowdowns(const History& history) {
  Report report{.question = "slow", .title = "Why is it slow?"};
  report.notes = history.caveats({"operator", "dispatch", "kernel", "tensor", "data", "stream"});
  if (history.has_layer("values"))
    report.notes.emplace_back("Measuring values takes time: trace without them for true times.");
  const std::vector<Finding> findings = Costs(history).ranked();
  if (findings.empty()) {
    report.summary = "The trace has no wait, hidden copy, fallback, stall or run of tiny kernels.";
    return report;
  }

  const Table& totals = report.tables.emplace_back(totals_of(findings));
  int64_t begin = INT64_MAX;
  int64_t end = 0;
  for (const Event& event : history.events) {
    begin = std::min(begin, event.time_ns);
    end = std::max(end, event.time_ns + event.duration_ns.value_or(0));
  }
  report.summary = str("Of the trace's ", duration_text(end - begin), ", ",
                       duration_text(totals.rows[0].numbers[0]), " went on ", totals.rows[0].name,
                       ", which is the largest cost beside the arithmetic.");

  // No cause may crowd the others out.
  constexpr int kMostOfAKind = 4;
  std::map<std::string, int> told;
  for (const Finding& finding : findings) {
    if (told[finding.kind]++ < kMostOfAKind) report.findings.push_back(finding);
  }
  if (const int64_t rest = std::ssize(findings) - std::ssize(report.findings); rest > 0)
    report.notes.push_back(str("The table also counts ", counted(rest, "smaller finding"), "."));
  return report;
}

}  // namespace glass::impl
