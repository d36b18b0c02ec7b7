// Where did my NaN come from?
//
// The first value that is not finite is seldom the culprit: an attention mask is full of -inf, and
// softmax turns it into zeros. So each NaN and infinity is followed through the data flow, with the
// call where it began, its origin. An origin is blamed only if one of its values lasts: if it ends
// in a result that nothing turns finite again, such as the loss, a gradient or a weight.
#include <glass/answers/Answers.h>
#include <glass/answers/Flow.h>
#include <glass/impl/Describe.h>

#include <cmath>
#include <set>

namespace glass::impl {
namespace {

using c10::str;

bool has_nan(const Value& tensor) { return tensor["stats"]["nan"].integer() > 0; }

bool is_only_negative(const Value& tensor) {
  return !has_nan(tensor) && tensor["stats"]["inf"].integer() == 0;
}

bool is_spoiled(const Value& tensor) {
  return !is_only_negative(tensor) || tensor["stats"]["neg_inf"].integer() > 0;
}

// The NaN or infinity among the plain numbers that `op` was given, or 0.
double odd_argument(const Event& op) {
  for (const Field& argument : op["inputs"].fields()) {
    const Value& value = argument.value;
    if (value["number"].truth() && is_spoiled(value))
      return has_nan(value) ? NAN : is_only_negative(value) ? -INFINITY : INFINITY;
    const auto* real = std::get_if<double>(&value.held);
    if (real != nullptr && !std::isfinite(*real)) return *real;
    if (value.text() == "nan") return NAN;  // As a file spells them.
    if (value.text() == "inf") return INFINITY;
    if (value.text() == "-inf") return -INFINITY;
  }
  return 0;
}

struct Origin {
  enum class Kind : uint8_t {
    Computed,  // From finite inputs, or from a mask.
    Constant,  // The program passed a NaN or an infinity.
    Input,     // It was in an input, and no call that the trace measured had put it there.
  };

  Kind kind;
  size_t call;
  const Value* tensor;
  const Flow::Input* input = nullptr;  // For an Input.
  bool is_mask = false;                // It is -inf, and was not computed.
  size_t mask = Flow::kNone;           // The origin of the mask that it turned into NaN.
  size_t first_nan = Flow::kNone;      // The call that made NaN of its infinity.
  int64_t reach = 0;                   // How many results it spoiled.
  bool lasts = false;
  bool was_caught = false;  // By a GradScaler.
};

// What is known of a result that is not finite.
struct Taint {
  size_t origin = Flow::kNone;
  bool has_nan = false;
  bool is_measured = true;  // Otherwise it was fused away, and is only assumed.

  explicit operator bool() const { return origin != Flow::kNone; }
};

class Search {
 public:
  explicit Search(const Flow& flow) : flow_(flow), taints_(flow.results.size()) {
    for (size_t call = 0; call < flow.calls.size(); ++call) follow(call);
    for (size_t result = 0; result < taints_.size(); ++result) {
      if (taints_[result] && is_lasting(result)) origins[taints_[result].origin].lasts = true;
    }
  }

  std::vector<Origin> origins;

 private:
  size_t add(const Origin& origin) {
    origins.push_back(origin);
    return origins.size() - 1;
  }

  // NaN explains NaN. Of infinities a mask is the last suspect, and otherwise the earliest is
  // first.
  Taint likelier(const Taint& a, const Taint& b) const {
    if (!a || !b) return a ? a : b;
    const auto rank = [&](const Taint& taint) {
      const Origin& origin = origins[taint.origin];
      return std::tuple(!taint.has_nan, origin.is_mask, is_only_negative(*origin.tensor),
                        taint.origin);
    };
    return rank(b) < rank(a) ? b : a;
  }

  Taint taint_of(const Flow::Input& input, size_t call) {
    const Value& tensor = *input.tensor;
    if (input.writers.empty() || (is_measured(tensor) && !is_spoiled(tensor))) return {};
    Taint taint;
    for (const size_t writer : input.writers) taint = likelier(taint, taints_[writer]);
    if (!is_measured(tensor)) return taint;
    if (!taint) {
      taint = {add({Origin::Kind::Input, call, &tensor, &input, is_only_negative(tensor)}),
               has_nan(tensor)};
      taints_[input.writers.back()] = taint;
    }
    return {taint.origin, has_nan(tensor), taint.is_measured};
  }

  void follow(size_t number) {
    const Flow::Call& call = flow_.calls[number];
    Taint cause;
    for (const Flow::Input& input : call.inputs) cause = likelier(cause, taint_of(input, number));
    const bool is_scaler = bare_name(*call.op).starts_with("_amp_foreach_non_finite_check");
    if (cause && is_scaler) origins[cause.origin].was_caught = true;

    size_t own = Flow::kNone;
    for (const size_t result : call.results) {
      const Value& tensor = *flow_.results[result].tensor;
      const bool measured = is_measured(tensor);
      if (measured ? !is_spoiled(tensor) : !is_floating(tensor)) continue;
      const double constant = odd_argument(*call.op);
      if (!measured && !cause && constant == 0) continue;

      // A softmax over a row that is all masked, or 0 * -inf, is the fault, and not the mask.
      const bool is_masked = cause && origins[cause.origin].is_mask && !cause.has_nan;
      const bool misuses_mask =
          is_masked && !is_only_negative(tensor) &&
          (!cause.is_measured ||
           mentions(bare_name(*call.op), {"softmax", "attention", "logsumexp", "mul"}));
      if (!cause || misuses_mask || (is_masked && constant != 0)) {
        if (own == Flow::kNone) {
          own = add({.kind = constant != 0 ? Origin::Kind::Constant : Origin::Kind::Computed,
                     .call = number,
                     .tensor = &tensor,
                     .is_mask = constant < 0 && is_only_negative(tensor),
                     .mask = misuses_mask && cause.is_measured ? cause.origin : Flow::kNone});
        }
      }
      const bool is_nan = measured ? has_nan(tensor) : cause.has_nan || std::isnan(constant);
      taints_[result] = {own != Flow::kNone ? own : cause.origin, is_nan, measured};
      Origin& origin = origins[taints_[result].origin];
      origin.reach += measured;
      if (is_nan && measured && origin.first_nan == Flow::kNone) origin.first_nan = number;
    }
  }

  bool is_lasting(size_t number) const {
    const Flow::Result& result = flow_.results[number];
    if (result.call == Flow::kNone || !is_spoiled(*result.tensor)) return false;
    // A comparison or an argmax reads a value and mends nothing.
    bool is_passed_on = result.is_overwritten;
    flow_.for_each_user(
        number, [&](size_t user) { is_passed_on |= is_floating(*flow_.results[user].tensor); });
    if (is_passed_on) return false;
    if (taints_[number].has_nan) return true;

    // These infinities are meant: masked scores, the start of a running minimum, and the
    // log-sum-exp that attention keeps for a masked row.
    const Origin& origin = origins[taints_[number].origin];
    const Flow::Call& call = flow_.calls[result.call];
    if (origin.is_mask && elements_of(*result.tensor) > 1) return false;
    if (origin.kind == Origin::Kind::Constant && call.inputs.empty()) return false;
    return number == call.results[0] || !bare_name(*call.op).ends_with("attention");
  }

  const Flow& flow_;
  std::vector<Taint> taints_;
};

std::string what_it_has(const Value& tensor) {
  if (!is_measured(tensor)) return "a value that is not finite";
  return has_nan(tensor) ? "NaN" : is_only_negative(tensor) ? "-inf" : "an infinity";
}

std::string remedy_for(const Event& op, const Origin& origin) {
  const std::string_view name = bare_name(op);
  if (origin.kind == Origin::Kind::Constant) return "check the number that this line passes";
  if (origin.mask != Flow::kNone) {
    return name.starts_with("mul") ? "mask with where() or masked_fill(), since 0 * -inf is NaN"
                                   : "leave an element of each row unmasked, or mask with the "
                                     "dtype's lowest finite number";
  }
  if (mentions(name, {"div", "reciprocal", "sqrt", "log", "pow", "acos", "asin", "norm"}) &&
      !mentions(name, {"softmax", "layer_norm", "batch_norm"})) {
    return op["phase"].text() == "backward"
               ? "the derivative is infinite at this input: clamp the forward call's input, or add "
                 "an epsilon to it. A where() after the call does not protect its gradient"
               : "keep the input inside the function's domain, by a clamp or an epsilon";
  }
  if (!has_nan(*origin.tensor) && (*origin.tensor)["dtype"].text() == "Half")
    return "float16 ends at 65504: compute this in float32 or bfloat16";
  if (has_nan(*origin.tensor)) return "";
  return "the result overflowed: rescale its inputs, or if they grew from step to step, lower the "
         "learning rate or clip the gradients";
}

class Teller {
 public:
  Teller(const History& history, const Flow& flow, const std::vector<Origin>& origins)
      : history_(history), flow_(flow), origins_(origins) {}

  Finding tell(const Origin& origin) const {
    const Flow::Call& call = flow_.calls[origin.call];
    const Event& op = *call.op;
    Finding finding = history_.finding_at(op, origin.was_caught ? "overflow" : "origin");
    finding.text = history_.op_name(op) + place_text(finding);
    if (origin.kind == Origin::Kind::Input) {
      tell_input(origin, finding);
    } else {
      finding.text += str(origin.kind == Origin::Kind::Constant ? " was told to write " : " made ",
                          what_it_has(*origin.tensor));
      finding.remedy = remedy_for(op, origin);
    }
    if (!op["phase"].is_null())
      finding.text += op["phase"].text() == "backward" ? ", in backward" : ", in the optimizer";
    finding.text += op["step"].is_null() ? "." : str(", in step ", op["step"].integer(), ".");
    add_evidence(origin, finding.details);
    if (origin.was_caught) finding.remedy = "nothing, unless it recurs in most steps";
    return finding;
  }

  std::string call_name(size_t call) const {
    const Event& op = *flow_.calls[call].op;
    return history_.op_name(op) + place_text(history_.finding_at(op, ""));
  }

 private:
  std::string name_of(const Value& tensor) const {
    const auto storage = history_.storages.find(tensor["storage"].integer());
    if (storage == history_.storages.end() || storage->second.name.empty()) return "";
    const Role role = storage->second.role;
    return str(role == Role::Parameter  ? ""
               : role == Role::Gradient ? "the gradient of "
                                        : "the optimizer's state for ",
               storage->second.name);
  }

  void tell_input(const Origin& origin, Finding& finding) const {
    const Flow::Result& writer = flow_.results[origin.input->writers.back()];
    const std::string name = name_of(*origin.tensor);
    finding.text += str(" found ", what_it_has(*origin.tensor), " already in its input `",
                        origin.input->name, "`", name.empty() ? "" : ", which is ", name);
    if (writer.call != Flow::kNone && mentions(bare_name(*writer.event), {"empty"})) {
      finding.details.push_back("nothing had written that memory since " + call_name(writer.call));
      finding.remedy = "fill the tensor first, or make it with zeros()";
    } else if (name.empty()) {
      finding.remedy = "no operator in the trace wrote it, so check the data or trace earlier";
    } else {
      finding.remedy = R"(check the checkpoint, or find the step that spoiled it with steps="nan")";
    }
  }

  void add_evidence(const Origin& origin, std::vector<std::string>& details) const {
    constexpr size_t kMostInputs = 6;
    const Flow::Call& call = flow_.calls[origin.call];
    bool is_fused = false;
    size_t shown = 0;
    for (const Flow::Input& input : call.inputs) {
      if (input.writers.empty() || (shown++ >= kMostInputs && &input != origin.input)) continue;
      const std::string name = name_of(*input.tensor);
      details.push_back(str("input ", input.name, name.empty() ? "" : " (" + name + ")", ": ",
                            contents_text(*input.tensor)));
      is_fused |= !is_measured(*input.tensor);
    }
    if (const std::string options = options_text(*call.op); !options.empty())
      details.push_back("with " + options);
    if (origin.kind != Origin::Kind::Input)
      details.push_back("result: " + contents_text(*origin.tensor));
    if (is_fused) {
      details.emplace_back(
          "compiled code keeps some values out of memory, so it may have begun in a call that was "
          "fused with this one: trace the step uncompiled to see which");
    }
    if (origin.mask != Flow::kNone)
      details.push_back("the -inf is the mask from " + call_name(origins_[origin.mask].call));
    if (origin.first_nan != Flow::kNone && origin.first_nan != origin.call)
      details.push_back("it first shows as NaN in " + call_name(origin.first_nan));
    if (origin.reach > 1) details.push_back("it spoiled " + counted(origin.reach, "result"));
    if (origin.was_caught) details.emplace_back("GradScaler saw it, and so skips the step");
  }

  const History& history_;
  const Flow& flow_;
  const std::vector<Origin>& origins_;
};

}  // namespace

Report first_nan(const History& history) {
  Report report{.question = "nan", .title = "Where did my NaN come from?"};
  if (!history.has_layer("values")) {
    report.summary = "This trace has no values, so it cannot say where a NaN came from.";
    report.notes = {
        R"(Record them with values=True or --trace-layers +values. With steps="nan" or )"
        "--trace-steps nan, a trace keeps the step in which a NaN first appears."};
    return report;
  }
  const Flow flow(history);
  std::vector<Origin> origins = Search(flow).origins;
  const Teller teller(history, flow, origins);

  // Under loss scaling a gradient overflows now and then by design, so those come last.
  for (Origin& origin : origins)
    origin.was_caught &= (*flow.calls[origin.call].op)["phase"].text() == "backward";
  constexpr size_t kMostFindings = 3;
  std::set<std::string> told;
  for (const bool caught : {false, true}) {
    for (const Origin& origin : origins) {
      if (origin.was_caught != caught || !(origin.lasts || caught)) continue;
      if (report.findings.size() < kMostFindings &&
          told.insert(teller.call_name(origin.call)).second)
        report.findings.push_back(teller.tell(origin));
    }
  }

  if (report.findings.empty()) {
    const auto measured = std::ranges::count_if(
        flow.results, [](const Flow::Result& result) { return is_measured(*result.tensor); });
    report.summary = str("No NaN or infinity lasts, in the ", counted(measured, "tensor"),
                         " that the trace measured.");
  } else if (const Finding& first = report.findings[0]; first.kind == "overflow") {
    report.summary = "Only scaled gradients overflowed, and GradScaler caught them.";
  } else {
    report.summary = str("The first NaN or infinity that lasts begins", place_text(first), ".");
  }

  report.notes = history.caveats({"operator"});
  // After the first fault, everything is spoiled and nothing more can be learnt.
  const auto fault = std::ranges::find_if(origins, &Origin::lasts);
  const size_t end = fault != origins.end() ? fault->call : flow.calls.size();
  const auto is_harmless = [&](const Origin& origin) {
    return origin.call < end && !origin.was_caught;
  };
  if (const auto first = std::ranges::find_if(origins, is_harmless); first != origins.end()) {
    report.notes.push_back(
        str("Not blamed: ", counted(std::ranges::count_if(origins, is_harmless), "call"),
            " whose NaN or infinity does not last, as a mask's does not. The "
            "first is ",
            teller.call_name(first->call), "."));
  }
  return report;
}

}  // namespace glass::impl
