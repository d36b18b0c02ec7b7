// Which calls copied behind my back, and why?
#include <glass/answers/Answers.h>
#include <glass/impl/Describe.h>

namespace glass {
namespace {

using c10::str;

// A loop makes the same copy again and again, so like ones are told once.
struct Copies {
  std::string description;
  size_t first_event = 0;
  int64_t times = 0;
  int64_t bytes = 0;
};

std::string describe(const impl::History& history, const Event& copy) {
  std::string path;
  for (const Event* call : history.callers(copy)) path += (path.empty() ? "" : " > ") + call->name;
  const auto source = history.tensors.find(copy["source"]["tensor"].integer());
  const std::string label = source != history.tensors.end() ? source->second.label : "";
  return str(path.empty() ? "the library" : path, history.at_site(copy), "\n    copied ",
             label.empty() ? "a" : impl::in_quotes(label) + ", a", " ",
             impl::tensor_text(copy["source"]), ", because ", copy["why"].text());
}

}  // namespace

// A conversion is no surprise to someone who called for one.
bool impl::was_asked_for(const History& history, const Event& copy) {
  const std::vector<const Event*> calls = history.callers(copy);
  return calls.size() == 1 &&
         (calls[0]->name.starts_with("aten::to.") || calls[0]->name == "aten::type_as");
}

std::string impl::copies(const History& history) {
  std::vector<Copies> groups;
  std::unordered_map<std::string, size_t> places;
  Copies all;
  int64_t asked_for = 0;
  for (const Event& event : history.events) {
    if (event.kind != "copy") continue;
    if (was_asked_for(history, event)) {
      ++asked_for;
      continue;
    }
    const auto [place, is_new] = places.try_emplace(describe(history, event), groups.size());
    if (is_new) groups.push_back({place->first, event.id});
    for (Copies* sum : {&groups[place->second], &all}) {
      ++sum->times;
      sum->bytes += event["bytes"].integer();
    }
  }

  std::ranges::sort(groups, {}, [](const Copies& c) { return std::pair(-c.bytes, c.first_event); });
  std::string text = all.times == 0 ? "No call copied a tensor unasked.\n"
                                    : str(all.times, all.times == 1 ? " copy" : " copies", ", ",
                                          impl::bytes_text(all.bytes), " in all:\n");
  for (const Copies& group : groups) {
    text += str("  ", impl::bytes_text(group.bytes),
                group.times > 1 ? str(" in ", group.times, " calls of ") : " in ",
                group.description, "\n");
  }
  if (asked_for > 0)
    text +=
        "Not counted: " + impl::counted(asked_for, "conversion") + " by a direct call of to().\n";
  return text + history.caveat({"operator", "tensor"});
}

}  // namespace glass
