// Why do these two runs differ?
//
// No two devices or libraries agree to the last bit, and rounding errors grow as training goes on.
// So a gap alone proves nothing. An operator is blamed where the gap jumps: where its results are
// far further apart than its inputs were. All that is computed from there on merely follows.
#include <glass/answers/Answers.h>
#include <glass/answers/Pairing.h>
#include <glass/impl/Describe.h>

#include <cmath>
#include <set>

namespace glass::impl {
namespace {

using c10::str;

// How many times its inputs' gap an operator's own may be.
constexpr double kJump = 30;

// A run, with what its data flow says about each result's gap.
struct Side : Run {
  using Run::Run;

  void trace_gaps() {
    const size_t count = matches.size();
    inherited.resize(count);
    lasts.resize(count);
    follows.resize(count);
    for (size_t result = count; result-- > 0;) lasts[result] = is_lasting(result);

    // One estimate may be too small by chance, so a gap fades over a few calls.
    std::vector<double> carried(count);
    for (size_t result = 0; result < count; ++result) {
      double& in = inherited[result];
      flow.for_each_source(result, [&](size_t source) { in = std::max(in, carried[source]); });
      const Match& match = matches[result];
      const bool has_own = match.gap && (match.agrees || lasts[result] || *match.gap < kGross);
      carried[result] = has_own ? std::max(*match.gap, in / 4) : in;
    }
  }

  // Whether a difference here reaches one of the run's outcomes. If all that is computed from it
  // agrees again, the runs only took different ways to the same place.
  bool is_lasting(size_t result) const {
    const Match& match = matches[result];
    if (match.agrees) return false;
    bool is_used = false;
    bool is_passed_on = false;
    flow.for_each_user(result, [&](size_t user) {
      const bool is_next_phase = !is_given(result) && !event(user)["phase"].is_null() &&
                                 event(user)["phase"].text() != event(result)["phase"].text();
      is_used |= is_floating(tensor(user)) && !is_next_phase;
      is_passed_on |= lasts[user];
    });
    const Flow::Result& value = flow.results[result];
    const bool is_dead = value.is_overwritten && value.readers.empty();
    return is_passed_on || (!is_used && !is_dead && match.gap.has_value());
  }

  void mark_followers(size_t start) {
    follows[start] = true;
    for (std::vector<size_t> pending{start}; !pending.empty();) {
      const size_t result = pending.back();
      pending.pop_back();
      flow.for_each_user(result, [&](size_t user) {
        if (!follows[user]) pending.push_back(user);
        follows[user] = true;
      });
    }
  }

  // The results between `end` and the last ones that the runs were seen to share, in order.
  std::set<size_t> way_to(size_t end) const {
    std::set<size_t> way;
    for (std::vector<size_t> pending{end}; !pending.empty();) {
      const size_t result = pending.back();
      pending.pop_back();
      flow.for_each_source(result, [&](size_t source) {
        const Match& match = matches[source];
        if (match.is_compared && !match.gap && way.insert(source).second) pending.push_back(source);
      });
    }
    return way;
  }

  std::string name_of(size_t result) const {
    if (!is_given(result)) return history.op_name(event(result));
    const History::Storage& held = storage(result);
    if (held.name.empty()) return "an input of " + history.op_name(event(result));
    if (held.role == Role::Parameter) return held.name;
    return str("the ", held.role == Role::Gradient ? "gradient" : held.key, " of ", held.name);
  }

  std::string placed_name_of(size_t result) const {
    return name_of(result) + place_text(history.finding_at(event(result), ""));
  }

  // A gap of this size that vanishes later was never an error that something diluted.
  static constexpr double kGross = 0.05;

  std::vector<double> inherited;  // The largest gap among its inputs.
  std::vector<bool> lasts;
  std::vector<bool> follows;  // Whether it is computed from a difference that has been told.
};

bool is_random(const Event& op) {
  return mentions(bare_name(op), {"dropout", "bernoulli", "rand", "normal", "uniform", "poisson",
                                  "multinomial", "exponential", "rrelu"}) ||
         op["inputs"]["dropout_p"].real() > 0;
}

double norm_of(const Value& tensor) { return tensor["stats"]["norm"].real(); }

class Comparison {
 public:
  Comparison(const History& first, const History& second, std::optional<double> tolerance)
      : a_(first),
        b_(second),
        is_exact_(tolerance == 0.0),
        is_one_library_(first.provenance.pytorch == second.provenance.pytorch) {
    pair_up(a_, b_, tolerance);
    a_.trace_gaps();
    b_.trace_gaps();
    weigh_updates();
  }

  void fill(Report& report) {
    constexpr size_t kMostFindings = 4;
    for (size_t a = 0; a < a_.matches.size() && report.findings.size() < kMostFindings; ++a) {
      const size_t b = a_.matches[a].partner;
      if (b == Flow::kNone || a_.follows[a] || b_.follows[b]) continue;
      std::optional<Finding> finding = compare(a, b);
      if (!finding) continue;
      // A wrong seed makes every weight differ, and one of them says it all.
      const auto same = std::ranges::find_if(report.findings, [&](const Finding& told) {
        return told.kind == finding->kind && (told.kind == "weight" || told.kind == "random" ||
                                              told.site.str() == finding->site.str());
      });
      if (same != report.findings.end()) {
        ++same->count;
      } else {
        report.findings.push_back(std::move(*finding));
      }
      a_.mark_followers(a);
      b_.mark_followers(b);
    }
    for (Finding& finding : report.findings) {
      if (finding.count > 1)
        finding.details.push_back(str("and so for ", finding.count - 1, " more like it"));
    }
    summarise(report);
  }

 private:
  std::optional<Finding> compare(size_t a, size_t b) {
    const Value& x = a_.tensor(a);
    const Value& y = b_.tensor(b);
    const bool agrees = a_.matches[a].agrees && b_.matches[b].agrees;
    const bool lasts = a_.lasts[a] || b_.lasts[b];
    // Another library may fold a batch otherwise, or keep its side results in other dtypes.
    if (is_one_library_ || lasts || is_main_result(a)) {
      if (x["dtype"].text() != y["dtype"].text()) return tell(a, b, "dtype", "in dtype");
      const bool is_reshaped = x["sizes"].integers() != y["sizes"].integers();
      if (is_one_library_ ? is_reshaped : lasts && elements_of(x) != elements_of(y))
        return tell(a, b, "shape", "in shape");
    }
    if (agrees || !a_.matches[a].gap || !b_.matches[b].gap) return std::nullopt;

    const double gap = std::max(*a_.matches[a].gap, *b_.matches[b].gap);
    if (!lasts && (a_.flow.results[a].readers.empty() || gap >= Side::kGross)) {
      detours_.insert(a_.placed_name_of(a));
      return std::nullopt;
    }
    if (detours_.contains(a_.placed_name_of(a))) return std::nullopt;
    if (is_rounding(a, b, gap)) {
      if (!drift_) drift_ = {a, b};
      return std::nullopt;
    }
    return blame(a, b, gap);
  }

  bool is_main_result(size_t a) const {
    return !a_.is_given(a) && a_.event(a)["phase"].is_null() &&
           a_.flow.calls[a_.flow.results[a].call].results[0] == a;
  }

  // Adam divides a gradient by its size, which blows up one that is nothing but rounding, such as
  // that of a key's bias. A real difference between two optimizers moves much of the model.
  void weigh_updates() {
    for (size_t a = 0; a < a_.matches.size(); ++a) {
      const Run::Match& match = a_.matches[a];
      if (match.partner == Flow::kNone || a_.event(a)["phase"].text() != "optimizer") continue;
      const auto elements = static_cast<double>(elements_of(a_.tensor(a)));
      const bool jumps = !match.agrees && match.gap > kJump * a_.inherited[a];
      excess_of_jumps_[a_.event(a)["step"].integer()] += (jumps ? 0.9 : -0.1) * elements;
    }
  }

  bool is_rounding(size_t a, size_t b, double gap) const {
    const double inherited = std::max(a_.inherited[a], b_.inherited[b]);
    if (gap <= kJump * inherited) return true;
    if (is_exact_ || a_.is_given(a) || !is_floating(a_.tensor(a))) return false;
    const Event& op = a_.event(a);
    if (op["phase"].text() == "optimizer")
      return inherited > 0 && excess_of_jumps_.at(op["step"].integer()) < 0;

    // When terms cancel, the result is small and keeps the rounding errors of large ones. Backward
    // sums over the batch, so there the errors of all the terms add up.
    const auto size_of = [&](const Value& tensor) {
      return norm_of(tensor) / (op["phase"].is_null() ? std::sqrt(elements_of(tensor)) : 1);
    };
    std::optional<double> terms;
    for (const Flow::Input& input : a_.flow.calls[a_.flow.results[a].call].inputs) {
      if (input.writers.empty() || !is_floating(*input.tensor) || norm_of(*input.tensor) == 0)
        continue;
      terms = std::min(terms.value_or(INFINITY), size_of(*input.tensor));
    }
    const double error = std::max(inherited, rounding_of(a_.tensor(a)) / 100);
    const double size = std::max(size_of(a_.tensor(a)), size_of(b_.tensor(b)));
    return terms && size < *terms / 10 && gap * size <= kJump * error * *terms;
  }

  Finding tell(size_t a, size_t b, const char* kind, const std::string& how) const {
    Finding finding = a_.history.finding_at(a_.event(a), kind);
    finding.count = 1;
    const Value& step = a_.event(a)["step"];
    finding.text = str(a_.is_given(a) ? "" : "The results of ", a_.placed_name_of(a),
                       a_.is_given(a) ? " differs " : " differ ", how,
                       step.is_null() ? "" : str(", in step ", step.integer()), ".");
    for (const auto& [side, result] : {std::pair(&a_, a), {&b_, b}}) {
      const Value& tensor = side->tensor(result);
      finding.details.push_back(str(side == &a_ ? "first:  " : "second: ",
                                    is_measured(tensor) ? str(contents_text(tensor), ", norm ",
                                                              number_text(norm_of(tensor), 6))
                                                        : tensor_text(tensor)));
      if (side->is_given(result)) continue;
      constexpr size_t kLongestCall = 120;  // An optimizer's lists all the weights.
      const std::string call = call_text(side->event(result));
      finding.details.push_back("  from " +
                                (call.size() > kLongestCall ? side->event(result).name : call));
    }
    if (const Event& op = a_.event(a); op["phase"].text() == "optimizer")
      finding.details.push_back("it updates " + a_.storage(a).name);
    return finding;
  }

  // The pair differs, and the last pairs before it agree. The fault is in it, or on the way to it.
  Finding blame(size_t a, size_t b, double gap) const {
    Finding finding = tell(a, b, "values", str("by about ", number_text(gap, 2), " of the norm"));
    if (a_.is_given(a)) {
      const bool is_weight = !a_.storage(a).name.empty();
      finding.kind = is_weight ? "weight" : "input";
      finding.remedy = is_weight ? "load one state_dict into both, or trace the earlier steps"
                                 : "give both runs the same data, in the same order";
      return finding;
    }
    finding.details.push_back(str("the inputs that both runs have differ by ",
                                  number_text(std::max(a_.inherited[a], b_.inherited[b]), 2)));
    std::set<size_t> way = a_.way_to(a);
    std::set<size_t> other_way = b_.way_to(b);
    way.insert(a);
    other_way.insert(b);
    if (blame_chance(a_, way, finding) || blame_chance(b_, other_way, finding)) return finding;
    if (blame_options(way, finding) || !a_.event(a)["phase"].is_null()) return finding;

    const std::string first_own = own_calls(a_, way);
    const std::string second_own = own_calls(b_, other_way);
    if (!first_own.empty()) finding.details.push_back("only the first run has " + first_own);
    if (!second_own.empty()) finding.details.push_back("only the second run has " + second_own);
    if (blame_own(b_, other_way, "second", finding) || blame_own(a_, way, "first", finding))
      return finding;
    if (way.size() > 1) {
      finding.details.push_back(str("it may be any of the ", way.size() - 1, " calls fused with ",
                                    "this one, from ", a_.placed_name_of(*way.begin())));
    }
    if (device_of(a_.tensor(a)).starts_with("cuda") || device_of(b_.tensor(b)).starts_with("cuda"))
      finding.remedy = "if this is a matmul or a convolution, turn TF32 off and compare again";
    return finding;
  }

  // Makes `finding` point at `result`, and keeps what it said as evidence.
  void move_blame(const Side& side, size_t result, const char* kind, std::string text,
                  Finding& finding) const {
    Finding moved = side.history.finding_at(side.event(result), kind);
    if (&side != &a_) moved.event = finding.event;  // Events are those of the first run.
    moved.count = 1;
    moved.text = std::move(text);
    moved.details = std::move(finding.details);
    moved.details.insert(moved.details.begin(), finding.text);
    finding = std::move(moved);
  }

  bool blame_chance(const Side& side, const std::set<size_t>& way, Finding& finding) const {
    const auto draw = std::ranges::find_if(way, [&](size_t result) {
      return !side.is_given(result) && is_random(side.event(result));
    });
    if (draw == way.end()) return false;
    move_blame(side, *draw, "random",
               side.placed_name_of(*draw) + " draws random numbers that the other run does not.",
               finding);
    finding.remedy =
        "seed both runs alike. Devices have different generators, so between those make the "
        "weights and data on the CPU, and turn dropout off";
    return true;
  }

  bool blame_options(const std::set<size_t>& way, Finding& finding) const {
    for (const size_t a : way) {
      const size_t b = a_.matches[a].partner;
      if (b == Flow::kNone || a_.is_given(a) || a_.event(a).name != b_.event(b).name) continue;
      const std::string first = options_text(a_.event(a));
      const std::string second = options_text(b_.event(b));
      if (first == second || mentions(first + second, {"device="})) continue;
      // Two libraries spell some options otherwise, such as a negative dim.
      if (!is_one_library_ && a != *way.rbegin()) continue;
      move_blame(a_, a, "argument",
                 str(a_.placed_name_of(a), " has ", first.empty() ? "its defaults" : first,
                     " in the first run, and ", second.empty() ? "its defaults" : second,
                     " in the second."),
                 finding);
      return true;
    }
    return false;
  }

  // Whether only this run computes `result`. A fresh constant, such as a mask, is not worth naming.
  static bool is_own(const Side& side, size_t result) {
    return side.matches[result].partner == Flow::kNone && !side.is_given(result) &&
           !side.flow.calls[side.flow.results[result].call].inputs.empty();
  }

  static std::string own_calls(const Side& side, const std::set<size_t>& way) {
    constexpr size_t kLongest = 120;
    std::string text;
    for (const size_t result : way) {
      if (!is_own(side, result)) continue;
      if (text.size() > kLongest) return text + ", ...";
      text += str(text.empty() ? "" : ", ", side.event(result).name);
    }
    return text;
  }

  bool blame_own(const Side& side, const std::set<size_t>& way, const char* which,
                 Finding& finding) const {
    const auto own = std::ranges::find_if(way, [&](size_t each) { return is_own(side, each); });
    if (own == way.end()) return false;
    move_blame(side, *own, "operator",
               str(side.placed_name_of(*own), " is only in the ", which,
                   " run, and no value of the other equals its result."),
               finding);
    return true;
  }

  void summarise(Report& report) const {
    int64_t pairs = 0;
    int64_t measured = 0;
    double worst = 0;
    for (const Run::Match& match : a_.matches) {
      pairs += match.partner != Flow::kNone || match.agrees;
      measured += match.gap.has_value();
      if (match.agrees) worst = std::max(worst, *match.gap);
    }
    if (!report.findings.empty()) {
      report.summary = str("The runs first part", place_text(report.findings[0]), ".");
    } else if (pairs == 0) {
      report.summary = "The runs have no call in common, so nothing could be compared.";
    } else if (measured == 0) {
      report.summary = str("The runs agree in the shapes and dtypes of ", counted(pairs, "result"),
                           ". No values were compared.");
    } else if (drift_) {
      report.summary = "No operator is to blame: the runs drift apart by rounding alone.";
      report.findings.push_back(tell(drift_->first, drift_->second, "drift",
                                     "by more than the tolerance, as their inputs' rounding grew"));
    } else {
      report.summary =
          str("The runs agree in the ", counted(measured, "value"), " that both have",
              worst == 0 ? ", bit for bit."
                         : str(", to within ", number_text(worst, 2), " of the norm."));
    }
    if (!detours_.empty()) {
      report.notes.push_back(str("Not blamed: ", counted(std::ssize(detours_), "call"),
                                 " whose results differ to no effect, such as ", *detours_.begin(),
                                 "."));
    }
    const auto alone = [](const Side& side) {
      return std::ranges::count_if(side.flow.calls, [&](const Flow::Call& call) {
        const Run::Match& match = side.matches[call.results[0]];
        return match.partner == Flow::kNone && !match.agrees;
      });
    };
    if (report.findings.empty() && alone(a_) + alone(b_) > 0) {
      report.notes.push_back(str(counted(alone(a_), "call"), " of the first run and ", alone(b_),
                                 " of the second have no counterpart."));
    }
  }

  Side a_;
  Side b_;
  bool is_exact_;
  bool is_one_library_;
  std::map<int64_t, double> excess_of_jumps_;  // For each step: above 0 if a tenth of it jumps.
  std::set<std::string> detours_;              // Calls that differ where it does not matter.
  std::optional<std::pair<size_t, size_t>> drift_;
};

}  // namespace

Report first_difference(const History& first, const History& second,
                        std::optional<double> tolerance) {
  TORCH_CHECK_VALUE(!tolerance || (*tolerance >= 0 && *tolerance < 1),
                    "a tolerance is a share of a tensor's norm, from 0 up to 1, and not ",
                    *tolerance);
  Report report{.question = "differ", .title = "Why do these two runs differ?"};
  Comparison(first, second, tolerance).fill(report);
  for (const auto& [history, which] : {std::pair(&first, "first"), {&second, "second"}}) {
    for (const std::string& caveat : history->caveats({"operator"}))
      report.notes.push_back(str("Of the ", which, " run: ", caveat));
    if (!history->has_layer("values")) {
      report.notes.push_back(str("The ", which, " trace has no values: record them with ",
                                 "values=True or --trace-layers +values."));
    }
  }
  return report;
}

}  // namespace glass::impl
