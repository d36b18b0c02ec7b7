// Why does this result have this dtype?
//
// The answer is a chain. Each link is a call, the rule that it applied, and the operand that the
// rule favoured, which is asked the same question in its turn.
#include <ATen/core/TensorBody.h>
#include <glass/Trace.h>
#include <glass/impl/Describe.h>
#include <glass/impl/History.h>

namespace glass {
namespace {

using c10::str;
using impl::History;

// The ranks of at::impl::Promotion, lowest first.
enum class Rank : uint8_t { Number, ZeroDim, Tensor };

bool is_real(const std::string& dtype) {
  return dtype == "Half" || dtype == "BFloat16" || dtype == "Double" || dtype.starts_with("Float");
}

int kind_of(const std::string& dtype) {
  if (dtype.starts_with("Complex")) return 3;
  return dtype == "Bool" ? 0 : is_real(dtype) ? 2 : 1;
}

struct Operand {
  std::string text() const {
    static constexpr const char* kRanks[] = {" number", " 0-dim tensor", " tensor"};
    static constexpr const char* kKinds[] = {"", "whole", "real", "complex"};
    const bool is_number = rank == Rank::Number && dtype != "Bool";
    return "the " + (is_number ? kKinds[static_cast<size_t>(kind_of(dtype))] : dtype) +
           kRanks[static_cast<size_t>(rank)];
  }

  int64_t tensor;
  std::string dtype;
  Rank rank;
};

struct Link {
  std::string reason;
  int64_t next = 0;         // The operand that the dtype came from, if it came from one.
  bool is_obvious = false;  // All the operands had this dtype already.
};

// The plan of the loop that computed `tensor` from the inputs of `op`. One that only copies, or
// leaves an input out, as that of a bias before a product does, promoted nothing.
const Event* plan_for(const History& history, const Event& op, int64_t tensor) {
  size_t inputs = 0;
  impl::for_each_tensor(op["inputs"], [&](const Value& /*input*/) { ++inputs; });
  for (const Event* event : history.inside(op)) {
    const std::vector<Value>& operands = (*event)["operands"].items();
    if (event->kind != "plan" || operands.size() <= std::max<size_t>(inputs, 1) ||
        operands[0]["tensor"].integer() != tensor)
      continue;
    return history.callers(*event).back()->name == "aten::copy_" ? nullptr : event;
  }
  return nullptr;
}

std::vector<Operand> operands_of(const Event& op, const Event* plan) {
  std::vector<Operand> operands;
  if (plan == nullptr) {
    impl::for_each_tensor(op["inputs"], [&](const Value& input) {
      const Rank rank = input["number"].truth()          ? Rank::Number
                        : input["sizes"].items().empty() ? Rank::ZeroDim
                                                         : Rank::Tensor;
      operands.push_back({input["tensor"].integer(), input["dtype"].text(), rank});
    });
    return operands;
  }
  for (const Value& operand : (*plan)["operands"].items()) {
    const std::string& role = operand["role"].text();
    if (role == "output" || role == "unpromoted") continue;
    const Rank rank = role == "number"   ? Rank::Number
                      : role == "tensor" ? Rank::Tensor
                                         : Rank::ZeroDim;
    operands.push_back({operand["tensor"].integer(), operand["dtype"].text(), rank});
  }
  return operands;
}

std::string why_it_beat(const Operand& winner, const Operand& loser) {
  const std::string contest = winner.text() + " beat " + loser.text();
  if (kind_of(winner.dtype) > kind_of(loser.dtype))
    return contest + ", being of a higher kind (bool < integer < real" +
           (kind_of(winner.dtype) == 3 ? " < complex)" : ")");
  if (winner.rank <= loser.rank) return contest + ", being wider";
  return contest + (loser.rank == Rank::Number
                        ? ": a number counts only if it is of a higher kind"
                        : ": beside a tensor with dimensions, it counts only if of a higher kind");
}

// Explains a dtype that one of the operands has.
Link inherited(const std::vector<Operand>& operands, const Operand& winner, bool was_promoted) {
  std::string reasons;
  for (const Operand& other : operands) {
    if (other.dtype == winner.dtype) continue;
    if (!was_promoted) return {"it takes the dtype of " + winner.text(), winner.tensor};
    reasons += (reasons.empty() ? "" : "; ") + why_it_beat(winner, other);
  }
  if (!reasons.empty()) return {reasons, winner.tensor};
  return {
      operands.size() == 1 ? "it keeps the dtype of its input" : "all its inputs have that dtype",
      winner.tensor, /*is_obvious=*/true};
}

// Explains a dtype that none of the operands has.
std::string made_anew(const Event& op, const Event* plan, const std::vector<Operand>& operands,
                      const std::string& dtype) {
  const auto is_real_operand = [](const Operand& operand) { return is_real(operand.dtype); };
  const auto is_real_tensor = [](const Operand& o) {
    return is_real(o.dtype) && o.rank > Rank::Number;
  };
  if (operands.empty()) {
    return is_real(dtype) ? "no dtype was given, and that is the default one"
                          : "no dtype was given, and that is what it makes of these arguments";
  }
  if (dtype == "Bool") return "it gives truth values, whatever it is given";
  if (std::ranges::any_of(operands, [](const Operand& o) { return kind_of(o.dtype) == 3; })) {
    return is_real(dtype)
               ? "it makes reals of complex numbers, at the precision of their parts"
               : "a complex operand makes it complex, at the precision that the ranks give";
  }
  if (is_real(dtype) && std::ranges::none_of(operands, is_real_tensor)) {
    return std::ranges::any_of(operands, is_real_operand)
               ? "a real number beside integers or truth values makes the default dtype"
               : "it computes in reals, so integers and truth values become the default dtype";
  }
  if (plan != nullptr && (*plan)["dtype"].text() == dtype) {
    return std::ranges::all_of(
               operands,
               [](const Operand& o) { return o.rank == Rank::Number || o.dtype == "Bool"; })
               ? "a whole number beside truth values makes Long"
               : "no input's dtype holds all the others, and this is the smallest that does";
  }
  if (dtype != "Long") return "that is this operator's own rule";
  for (const char* accumulator : {"aten::sum", "aten::prod", "aten::cumsum", "aten::cumprod"}) {
    if (op.name.starts_with(accumulator))
      return "it accumulates integers and truth values in Long, so that they do not overflow";
  }
  return "indices and counts are always Long";
}

Link explain_call(const History& history, const Event& op, int64_t tensor,
                  const std::string& dtype) {
  if (op["inputs"]["dtype"].text() == dtype) {
    return {str("it was given that dtype as an argument",
                op.name.starts_with("aten::empty.") ? ", perhaps by tensor(), from its data" : "")};
  }
  for (const Event* event : history.inside(op)) {
    if (event->kind == "cast" && (*event)["to"].text() == dtype)
      return {"autocast runs " + event->name + " in " + dtype};
  }

  const Event* plan = plan_for(history, op, tensor);
  const std::vector<Operand> operands = operands_of(op, plan);
  const Operand* winner = nullptr;
  for (const Operand& operand : operands) {
    const bool is_better = winner == nullptr || operand.rank > winner->rank;
    if (operand.dtype == dtype && operand.rank > Rank::Number && is_better) winner = &operand;
  }
  if (winner == nullptr) return {made_anew(op, plan, operands, dtype)};
  return inherited(operands, *winner, /*was_promoted=*/plan != nullptr);
}

std::string dtype_of(const History::Tensor& tensor) {
  if (tensor.state != nullptr) return (*tensor.state)["dtype"].text();
  return tensor.birth != nullptr ? (*tensor.birth)["dtype"].text() : "";
}

std::string explain_chain(const History& history, int64_t number) {
  constexpr int kObviousLinksShown = 3;
  const std::string dtype = dtype_of(history.tensors.at(number));
  std::string text = str(history.tensor_name(number), " is ", dtype, " because:\n");
  int obvious = 0;
  const auto end_obvious_run = [&] {
    if (obvious > kObviousLinksShown)
      text +=
          "  " + impl::counted(obvious - kObviousLinksShown, "more call") + " only passed it on\n";
    obvious = 0;
  };

  // A chain leads back in time, but a trace that lacks layers might make it seem to loop.
  for (size_t links = 0; history.tensors.contains(number) && links < history.tensors.size();
       ++links) {
    const History::Tensor& tensor = history.tensors.at(number);
    if (tensor.maker == nullptr && tensor.alias_of != 0) {
      number = tensor.alias_of;
    } else if (tensor.maker == nullptr) {
      end_obvious_run();
      text += str("  ", history.tensor_name(number), " had it from the start: it is ",
                  history.origin(tensor.birth), "\n");
      break;
    } else {
      const Link link = explain_call(history, *tensor.maker, number, dtype);
      if (!link.is_obvious) end_obvious_run();
      if (!link.is_obvious || ++obvious <= kObviousLinksShown) {
        text += str("  ", impl::call_text(*tensor.maker), history.at_site(*tensor.maker), " made ",
                    "tensor #", number, "\n    ", link.reason, "\n");
      }
      number = link.next;
    }
  }
  end_obvious_run();
  return text + history.caveat({"operator", "iterator", "tensor", "autocast"});
}

}  // namespace

std::string Trace::why_dtype(const at::Tensor& tensor) const {
  const History history(*tape_);
  return explain_chain(history, history.find(tensor));
}

std::string Trace::why_dtype(std::string_view label) const {
  const History history(*tape_);
  return explain_chain(history, history.find(label));
}

}  // namespace glass
