// Puts into words what a tape kept and what it dropped.
#include <c10/util/StringUtil.h>
#include <glass/impl/Tape.h>

namespace glass::impl {
namespace {

using c10::str;
using Kind = StepChoice::Kind;

std::string with_commas(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3;) digits.insert(end -= 3, ",");
  return digits;
}

std::string events_text(size_t count) {
  return with_commas(count) + (count == 1 ? " event" : " events");
}

std::string which_steps(const Extent& extent) {
  const int64_t first = extent.steps.front().number;
  const int64_t last = std::min(extent.steps.back().number, extent.steps_seen);
  const std::string total = with_commas(extent.steps_seen);
  if (first > last) return "what came after step " + total;

  std::string text = first == last ? "step " + with_commas(first)
                                   : str("steps ", with_commas(first), " to ", with_commas(last));
  text += " of " + total;
  for (const Stretch::Step& step : extent.steps) {
    if (step.number > last) return text + " and what came after";
    if (!step.is_whole) text += str(" (step ", with_commas(step.number), " in part)");
  }
  return text;
}

}  // namespace

std::string Extent::sentence() const {
  const bool keeps_the_end = choice.kind == Kind::Last || choice.kind == Kind::NaN;
  if (choice.first > steps_seen + 1 || (choice.first > 1 && steps.empty())) {
    return str("kept nothing, since it was to start at step ", with_commas(choice.first), " and ",
               steps_seen == 0 ? "no optimizer stepped" : "the run had " + with_commas(steps_seen));
  }
  std::string text = "kept ";
  if (steps_seen > 0 && !steps.empty()) {
    text += which_steps(*this);
  } else if (dropped == 0) {
    text += "every event";
  } else {
    text += keeps_the_end ? "the latest events" : "the first events";
  }
  if (choice.kind == Kind::NaN)
    text += has_nan ? ", which have the first NaN" : ", since no result had a NaN";
  if (steps_seen == 0 && choice.kind != Kind::All) text += "; no optimizer stepped";
  if (choice.first > 1 || steps_seen >= choice.last) text += "; recorded no other step";
  if (dropped == 0) return text;

  text += "; dropped " + events_text(dropped);
  const bool was_cut = !steps.empty() && !steps.front().is_whole;
  if (!keeps_the_end || was_cut) text += ", as it holds at most " + with_commas(most_events);
  return text;
}

}  // namespace glass::impl
