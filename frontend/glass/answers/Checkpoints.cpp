// What would checkpointing a module save?
//
// It is not simply what the module saves for backward. A checkpoint keeps the module's inputs, it
// cannot drop what a later module saved too, and backward brings one call's activations back at a
// time. And the peak may lie elsewhere, such as in the optimizer. So the trace's memory is played
// again with the lifetimes that a checkpoint would give, and the two peaks are compared.
#include <glass/answers/Answers.h>
#include <glass/answers/MemoryTable.h>
#include <glass/impl/Describe.h>

#include <set>

namespace glass::impl {
namespace {

using c10::str;
constexpr size_t kNever = Lifetimes::kNever;

// The start of `path` that `pattern` matches part by part, or nothing.
std::string_view matched_prefix(std::string_view path, std::string_view pattern) {
  for (size_t at = 0;;) {
    const size_t end = std::min(path.find('.', at), path.size());
    const std::string_view wanted = pattern.substr(0, pattern.find('.'));
    const std::string_view part = path.substr(at, end - at);
    if (part != wanted && (wanted != "*" || pattern_of(part) != "*")) return {};
    if (wanted.size() == pattern.size()) return path.substr(0, end);
    if (end == path.size()) return {};
    pattern.remove_prefix(wanted.size() + 1);
    at = end + 1;
  }
}

struct Saving {
  int64_t calls = 0;  // Of the module, that saved something.
  int64_t dropped = 0;
  int64_t peak = 0;
  int64_t forward_ns = 0;
  const Event* first = nullptr;
};

class Replay {
 public:
  Replay(const History& history, const std::string& device) : history_(history) {
    for (const auto& [number, storage] : history.storages) {
      if (number != 0 && storage.device == device) lives_[number] = {&storage};
    }
    std::unordered_map<int64_t, std::vector<size_t>> saves_of_node;
    for (const Event& event : history.events) {
      const int64_t node = event["node"].integer();
      if (event.kind == "op" && event["phase"].is_null()) {
        note_op(event);
      } else if (event.kind == "save" && event["phase"].is_null()) {
        saves_of_node[node].push_back(saves_.size());
        saves_.push_back({event.id, event["saved"]["storage"].integer()});
      } else if (event.kind == "node_run") {
        for (const size_t save : saves_of_node[node])
          saves_[save].used = std::min(saves_[save].used, event.id);
      } else if (event.kind == "unsave" || event.kind == "node_free") {
        for (const size_t save : saves_of_node[node])
          saves_[save].released = std::min(saves_[save].released, event.id);
      }
    }
    peak = with_checkpoints("").peak;
  }

  // The modules that could be checkpointed, with siblings such as the layers of a stack as one.
  std::set<std::string> patterns() const {
    std::set<std::string> called;
    std::set<std::string> inferred;
    for (const Event& event : history_.events) {
      if (event.kind == "module") called.insert(pattern_of(event.name));
    }
    for (const Event* op : ops_) inferred.insert(pattern_of((*op)["module"].text()));
    // A C++ module of the user's has no event of its own, and then any level may be one.
    for (const std::string& path : inferred) {
      if (called.contains(path.substr(0, path.find('.')))) continue;
      for (size_t dot = path.size(); dot != std::string::npos && dot > 0;
           dot = path.rfind('.', dot - 1)) {
        if (path.find('.') < dot && path.compare(dot, 2, ".*") != 0)
          called.insert(path.substr(0, dot));
      }
    }
    return called;
  }

  Saving with_checkpoints(std::string_view pattern) const {
    std::vector<Call> calls = calls_of(pattern);
    const auto call_at = [&](size_t event) -> Call* {
      const auto after = std::ranges::upper_bound(calls, event, {}, &Call::begin);
      return after != calls.begin() && event < (after - 1)->end ? &*(after - 1) : nullptr;
    };

    // A storage is dropped if the call that made it saved it, unless a later call saves it too.
    std::unordered_map<int64_t, Change> changes;
    for (const Save& save : saves_) {
      const auto life = lives_.find(save.storage);
      if (life == lives_.end()) continue;
      Call* call = call_at(save.event);
      Change& change = changes[save.storage];
      if (call == nullptr) {
        change.kept_until = std::max(change.kept_until, save.released);
        continue;
      }
      call->backward = std::min(call->backward, save.used);
      call->released = std::max(call->released, save.released);
      if (birth_of(*life->second.storage) < call->begin) continue;
      change.recomputed_by = call;
      change.released = std::max(change.released, save.released);
    }

    Saving saving;
    for (const Call& call : calls) {
      if (call.released == 0) continue;  // It ran without gradients.
      if (saving.calls++ == 0) saving.first = ops_[call.first_op];
      for (size_t op = call.first_op; op < call.end_op; ++op) {
        saving.forward_ns += ops_[op]->duration_ns.value_or(0);
        for (const int64_t input : inputs_[op]) {
          if (birth_of(*lives_.at(input).storage) >= call.begin) continue;
          changes[input].kept_until = std::max(changes[input].kept_until, call.released);
        }
      }
    }

    Lifetimes lifetimes;
    for (const auto& [number, life] : lives_) {
      const auto found = changes.find(number);
      const Change change = found != changes.end() ? found->second : Change();
      const size_t death = death_of(*life.storage);
      const int64_t bytes = life.storage->bytes;
      if (change.recomputed_by == nullptr || outlives(*life.storage, change)) {
        const bool is_input = !calls.empty() && death != kNever && change.kept_until > death;
        lifetimes.add(birth_of(*life.storage), is_input ? change.kept_until : death, bytes);
        continue;
      }
      const size_t dropped = std::max(change.kept_until, life.last_use);
      lifetimes.add(birth_of(*life.storage), dropped, bytes);
      lifetimes.add(change.recomputed_by->backward, change.released, bytes);
      if (change.kept_until == 0) saving.dropped += bytes;
    }
    saving.peak = lifetimes.peak().bytes;
    return saving;
  }

  int64_t peak = 0;

 private:
  struct Life {
    const History::Storage* storage = nullptr;
    size_t last_use = 0;  // Where the last forward call that made or read it ends.
  };
  struct Save {
    size_t event;
    int64_t storage;
    size_t used = kNever;
    size_t released = kNever;
  };
  // One call of a module: its events, its entries in `ops_`, and its stretch of backward.
  struct Call {
    size_t begin;
    size_t end;
    size_t first_op;
    size_t end_op;
    size_t backward = kNever;
    size_t released = 0;
  };
  struct Change {
    const Call* recomputed_by = nullptr;
    size_t released = 0;    // By the nodes of that call.
    size_t kept_until = 0;  // By other nodes, or as a checkpoint's input.
  };

  void note_op(const Event& op) {
    if (history_.outermost_op(op) == &op) {
      ops_.push_back(&op);
      inputs_.emplace_back();
    }
    const auto use = [&](const Value& tensor, bool is_input) {
      const auto life = lives_.find(tensor["storage"].integer());
      if (life == lives_.end() || ops_.empty()) return;
      life->second.last_use = history_.end_of(*ops_.back());
      if (is_input) inputs_.back().push_back(life->first);
    };
    for_each_tensor(op["inputs"], [&](const Value& tensor) { use(tensor, true); });
    for_each_tensor(op["outputs"], [&](const Value& tensor) { use(tensor, false); });
  }

  std::vector<Call> calls_of(std::string_view pattern) const {
    std::vector<Call> calls;
    std::string_view previous;
    for (size_t op = 0; op < ops_.size() && !pattern.empty(); ++op) {
      const std::string_view path = matched_prefix((*ops_[op])["module"].text(), pattern);
      if (!path.empty()) {
        if (path != previous) calls.push_back({ops_[op]->id, 0, op, 0});
        calls.back().end = history_.end_of(*ops_[op]);
        calls.back().end_op = op + 1;
      }
      previous = path;
    }
    return calls;
  }

  // Whether the program holds it too, as it does a cache of keys: it survives the backward pass.
  bool outlives(const History::Storage& storage, const Change& change) const {
    const size_t released = std::max(change.released, change.kept_until);
    if (released == kNever) return false;
    const Event* pass = history_.around(history_.events[released], "backward");
    return pass != nullptr && death_of(storage) >= history_.end_of(*pass);
  }

  const History& history_;
  std::unordered_map<int64_t, Life> lives_;
  std::vector<Save> saves_;
  std::vector<const Event*> ops_;             // The outermost forward calls.
  std::vector<std::vector<int64_t>> inputs_;  // The storages that each of those reads.
};

Finding describe(const Replay& replay, const std::string& pattern, const Saving& saving) {
  Finding finding{.kind = "checkpoint", .event = saving.first->id, .module = pattern};
  finding.bytes = replay.peak - saving.peak;
  finding.ns = saving.forward_ns;
  finding.count = saving.calls;
  finding.text = str(
      "Checkpointing ", pattern.find('*') != std::string::npos ? "each " : "", pattern,
      finding.bytes > 0 ? str(" would lower the peak by about ", bytes_text(finding.bytes), ", to ")
                        : " would not lower the peak, which would be ",
      bytes_text(saving.peak), ".");
  finding.details = {str("on average a call drops ", bytes_text(saving.dropped / saving.calls),
                         " of activations, and runs ",
                         duration_text(saving.forward_ns / saving.calls), " of forward again")};
  return finding;
}

}  // namespace

std::vector<Finding> suggest_checkpoints(const History& history, const std::string& device) {
  const Replay replay(history, device);
  std::vector<Finding> findings;
  for (const std::string& pattern : replay.patterns()) {
    if (pattern.find('.') == std::string::npos) continue;  // The whole model would all come back.
    const Saving saving = replay.with_checkpoints(pattern);
    if (saving.calls > 0 && saving.peak < replay.peak - replay.peak / 50)
      findings.push_back(describe(replay, pattern, saving));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::bytes);
  findings.resize(std::min<size_t>(findings.size(), 3));
  if (!findings.empty())
    findings[0].remedy = "call it through torch.utils.checkpoint.checkpoint(use_reentrant=False)";
  return findings;
}

Report checkpoint_savings(const History& history, std::string_view modules) {
  Report report{.question = "checkpoint", .title = "What would checkpointing save?"};
  std::set<std::string> patterns{std::string(modules)};
  for (const Event& event : history.events) {
    const std::string& path = event["module"].text();
    if (event.kind == "op") patterns.insert(str(path.substr(0, path.find('.')), ".", modules));
  }
  for (const std::string& device : devices_by_peak(history)) {
    const Replay replay(history, device);
    for (const std::string& pattern : patterns) {
      const Saving saving = replay.with_checkpoints(pattern);
      if (saving.calls > 0) report.findings.push_back(describe(replay, pattern, saving));
    }
    if (report.findings.empty()) continue;
    report.summary = str("The peak on ", device, " is ", bytes_text(replay.peak), ".");
    break;
  }
  TORCH_CHECK_VALUE(!report.findings.empty(), "no module called ", in_quotes(modules),
                    " saved a tensor for backward in this trace; a path is such as "
                    "\"transformer.h.3\", or \"transformer.h.*\" for each of a list");
  report.notes = history.caveats({"memory", "autograd", "operator"});
  return report;
}

}  // namespace glass::impl
