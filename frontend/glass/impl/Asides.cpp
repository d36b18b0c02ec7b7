#include <ATen/TraceValues.h>
#include <glass/impl/Asides.h>

namespace glass::impl {

bool Asides::take(const Event& event) {
  if (event.kind == "role") {
    const Value& target = event["target"];
    if (!event["module"].is_null())
      members.try_emplace(target["tensor"].integer(), Member{event.name, event["module"].text()});
    // Each step repeats the roles, since it may turn out to be the first that is kept.
    return !roles_
                .emplace(target["tensor"].integer(), target["storage"].integer(),
                         event["role"].text())
                .second;
  }
  if (event.kind == "module_class") {
    classes[event.name] = event["class"].text();
    return true;
  }
  if (event.kind == "late_values") {
    late_values[event["ticket"].integer()] = event.fields;
    return true;
  }
  return event.kind == "work" && event.name == at::impl::kReadForTrace;
}

}  // namespace glass::impl
