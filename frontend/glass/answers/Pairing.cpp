#include <glass/answers/Pairing.h>
#include <glass/impl/Describe.h>

#include <array>
#include <cmath>
#include <set>

namespace glass::impl {
namespace {

using c10::str;

// An estimate of |a - b| / |a| in the 2-norm. `probe` is a sum with signs that look random, so
// it moves by about |a - b| whichever elements changed. The other figures can only understate it.
double distance(const Value& a, const Value& b, bool minds_order) {
  const Value& x = a["stats"];
  const Value& y = b["stats"];
  if (elements_of(a) != elements_of(b)) return 1;
  for (const char* count : {"nan", "inf", "neg_inf"}) {
    if (x[count].integer() != y[count].integer()) return 1;
  }
  const bool is_same_dtype = a["dtype"].text() == b["dtype"].text();
  if (is_same_dtype && x["crc"].integer() == y["crc"].integer()) return 0;

  const auto apart = [&](const char* key) { return std::abs(x[key].real() - y[key].real()); };
  const double norm = std::max(x["norm"].real(), y["norm"].real());
  const double largest = std::max({std::abs(x["min"].real()), std::abs(x["max"].real()),
                                   std::abs(y["min"].real()), std::abs(y["max"].real())});
  if (norm == 0 || largest == 0) return 0;
  double absolute = std::max(apart("norm"), apart("mean") * std::sqrt(elements_of(a)));
  const std::vector<Value>& left = a["values"].items();
  const std::vector<Value>& right = b["values"].items();
  if (minds_order && !left.empty() && left.size() == right.size()) {
    double sum = 0;
    for (size_t i = 0; i < left.size(); ++i) {
      const double step = left[i].real() - right[i].real();
      if (std::isfinite(step)) sum += step * step;
    }
    absolute = std::sqrt(sum);
  } else if (minds_order) {
    absolute = std::max(absolute, apart("probe"));
  }
  const double gap = std::max({absolute / norm, apart("min") / largest, apart("max") / largest});
  // The bytes differ, however little the figures show of it.
  return minds_order && is_same_dtype ? std::max(gap, 1e-17) : gap;
}

// A path without its root's class, or the wrappers of torch.compile and DistributedDataParallel.
std::string inner_path(std::string_view path) {
  std::string inner;
  for (size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
    const std::string_view part = path.substr(dot, path.find('.', dot + 1) - dot);
    if (part != "._orig_mod" && part != ".module") inner += part;
  }
  return inner;
}

int64_t step_of(const Event& event) { return std::max<int64_t>(event["step"].integer(), 1); }

std::set<int64_t> steps_of(const Run& run) {
  std::set<int64_t> steps;
  for (const Flow::Call& call : run.flow.calls) steps.insert(step_of(*call.op));
  return steps;
}

class Pairing {
 public:
  Pairing(Run& first, Run& second, std::optional<double> tolerance)
      : runs_{&first, &second},
        tolerance_(tolerance),
        is_one_library_(first.history.provenance.pytorch == second.history.provenance.pytorch) {
    choose_steps();
    std::map<std::string, Group> groups;
    for (size_t side = 0; side < 2; ++side) {
      for (size_t result = 0; result < runs_[side]->matches.size(); ++result) {
        if (!runs_[side]->matches[result].is_compared) continue;
        if (const std::string key = key_of(side, result); !key.empty())
          groups[key][side].push_back(result);
      }
    }
    for (const auto& [key, group] : groups) {
      if (!is_in_order(group)) continue;
      for (size_t i = 0; i < group[0].size(); ++i) join(group[0][i], group[1][i]);
    }
    find_twins(0);
    find_twins(1);
    for (const auto& [key, group] : groups) {
      if (!is_in_order(group)) join_closest(group);
    }
  }

 private:
  using Group = std::array<std::vector<size_t>, 2>;

  // Steps go by their numbers. If the runs have none in common, they go by their order.
  void choose_steps() {
    const std::array steps{steps_of(*runs_[0]), steps_of(*runs_[1])};
    if (steps[0].empty() || steps[1].empty()) return;
    if (std::ranges::none_of(steps[0], [&](int64_t step) { return steps[1].contains(step); }))
      shift_ = *steps[1].begin() - *steps[0].begin();
    for (size_t side = 0; side < 2; ++side) {
      for (size_t result = 0; result < runs_[side]->matches.size(); ++result) {
        const int64_t step = shared_step(side, result);
        runs_[side]->matches[result].is_compared =
            steps[0].contains(step) && steps[1].contains(step + shift_);
      }
    }
  }

  int64_t shared_step(size_t side, size_t result) const {
    return step_of(runs_[side]->event(result)) - (side == 1 ? shift_ : 0);
  }

  // Whether a call outside the node or the optimizer's step that made `result` gets it.
  static bool leaves(const Run& run, size_t result, std::string_view kind) {
    const Event* scope = run.history.around(run.event(result), kind);
    const Flow::Result& value = run.flow.results[result];
    if (value.readers.empty()) return !value.is_overwritten;
    return std::ranges::any_of(value.readers, [&](size_t reader) {
      return run.history.around(*run.flow.calls[reader].op, kind) != scope;
    });
  }

  // The place of a result, in words that both runs share. It is empty for a value that one library
  // may have and another lack: a step inside a derivative's formula, or inside an optimizer.
  std::string key_of(size_t side, size_t result) const {
    const Run& run = *runs_[side];
    const Event& event = run.event(result);
    const History::Storage& storage = run.storage(result);
    const std::string step = std::to_string(shared_step(side, result));
    const std::string module = inner_path(event["module"].text());
    if (run.is_given(result)) {
      if (storage.name.empty()) return event["phase"].is_null() ? str(step, " input ", module) : "";
      const Role role = storage.role;
      return str(step, " given ", static_cast<int>(role), inner_path(storage.name), storage.key);
    }
    if (event["phase"].text() == "optimizer") {
      const bool is_update = storage.role == Role::Parameter && leaves(run, result, "optimizer");
      return is_update ? str(step, " update ", inner_path(storage.name)) : "";
    }
    std::string_view name = bare_name(event);
    if (name.ends_with('_')) name.remove_suffix(1);
    if (mentions(name, {"empty"})) return "";
    const Event* node = run.history.around(event, "node_run");
    if (node != nullptr && !is_one_library_) {
      if (!leaves(run, result, "node_run")) return "";
      return str(step, module, " ", node->name, " ", elements_of(run.tensor(result)));
    }
    const size_t index = result - run.flow.calls[run.flow.results[result].call].results[0];
    return str(step, module, " ", node != nullptr ? node->name : "", " ", name, " ", index);
  }

  // Each library has its own order for a node's gradients, and may leave one transposed.
  bool minds_order(size_t side, size_t result) const {
    return is_one_library_ || runs_[side]->event(result)["phase"].text() != "backward";
  }

  bool is_in_order(const Group& group) const {
    return group[0].size() == group[1].size() && minds_order(0, group[0][0]);
  }

  std::optional<double> gap_between(size_t a, size_t b) const {
    const Value& x = runs_[0]->tensor(a);
    const Value& y = runs_[1]->tensor(b);
    if (!is_measured(x) || !is_measured(y)) return std::nullopt;
    return distance(x, y, minds_order(0, a));
  }

  double tolerance_for(size_t a, size_t b) const {
    return tolerance_.value_or(
        std::max(rounding_of(runs_[0]->tensor(a)), rounding_of(runs_[1]->tensor(b))));
  }

  void join(size_t a, size_t b) {
    const std::optional<double> gap = gap_between(a, b);
    const bool agrees = gap && *gap <= tolerance_for(a, b);
    runs_[0]->matches[a] = {b, gap, agrees, true};
    runs_[1]->matches[b] = {a, gap, agrees, true};
  }

  // A twin has the same step and size and nearly the same norm, so a sorted list leads to it.
  void find_twins(size_t side) {
    using Place = std::tuple<int64_t, int64_t, double>;
    const auto place_of = [&](size_t of, size_t result, double scale) {
      const Value& tensor = runs_[of]->tensor(result);
      const double norm = scale * tensor["stats"]["norm"].real();
      return Place(shared_step(of, result), elements_of(tensor), std::isnan(norm) ? 0 : norm);
    };
    std::multimap<Place, size_t> others;
    for (size_t other = 0; other < runs_[1 - side]->matches.size(); ++other) {
      if (is_measured(runs_[1 - side]->tensor(other)))
        others.emplace(place_of(1 - side, other, 1), other);
    }
    for (size_t result = 0; result < runs_[side]->matches.size(); ++result) {
      Run::Match& match = runs_[side]->matches[result];
      const Value& tensor = runs_[side]->tensor(result);
      const bool is_fused_there = match.partner != Flow::kNone && !match.gap;
      if (!match.is_compared || match.agrees || is_fused_there || !is_measured(tensor)) continue;
      const double slack = tolerance_.value_or(rounding_of(tensor));
      const Place last = place_of(side, result, 1 + slack);
      constexpr int kMostTried = 512;
      auto other = others.lower_bound(place_of(side, result, 1 - slack));
      for (int i = 0; i < kMostTried && other != others.end() && other->first <= last; ++i) {
        const auto [a, b] =
            side == 0 ? std::pair(result, other->second) : std::pair(other->second, result);
        const double gap = *gap_between(a, b);
        if (gap <= tolerance_for(a, b) && (!match.agrees || gap < *match.gap))
          match = {match.partner, gap, true, true};
        ++other;
      }
    }
  }

  // Of what has no twin, each takes the most like among the next few of the other run.
  void join_closest(const Group& group) {
    constexpr size_t kWindow = 32;
    std::set<size_t> free;
    for (const size_t b : group[1]) {
      if (!runs_[1]->matches[b].agrees) free.insert(b);
    }
    for (const size_t a : group[0]) {
      if (runs_[0]->matches[a].agrees) continue;
      const Place site = runs_[0]->history.site_of(runs_[0]->event(a));
      std::pair<double, size_t> best{INFINITY, Flow::kNone};
      size_t tried = 0;
      for (auto b = free.begin(); b != free.end() && tried++ < kWindow; ++b) {
        if (elements_of(runs_[0]->tensor(a)) != elements_of(runs_[1]->tensor(*b))) continue;
        const bool is_same_line = runs_[1]->history.site_of(runs_[1]->event(*b)).line == site.line;
        best = std::min(best, {gap_between(a, *b).value_or(0) + (is_same_line ? 0 : 1), *b});
      }
      if (free.erase(best.second) != 0) join(a, best.second);
    }
  }

  std::array<Run*, 2> runs_;
  std::optional<double> tolerance_;
  bool is_one_library_;
  int64_t shift_ = 0;  // What the second run's steps are ahead by.
};

}  // namespace

const History::Storage& Run::storage(size_t result) const {
  return history.storages.at(tensor(result)["storage"].integer());
}

double rounding_of(const Value& tensor) {
  const std::string& dtype = tensor["dtype"].text();
  if (!is_floating(tensor)) return 0;
  if (dtype.starts_with("Float8")) return 0.25;
  if (dtype == "BFloat16") return 2e-2;
  if (dtype.ends_with("Half")) return 3e-3;
  return dtype.ends_with("Double") ? 1e-12 : 1e-5;
}

void pair_up(Run& first, Run& second, std::optional<double> tolerance) {
  const Pairing pairing(first, second, tolerance);
}

}  // namespace glass::impl
