#include <glass/impl/Fields.h>
#include <glass/impl/StorageRoles.h>

#include <algorithm>

namespace glass::impl {
namespace {

constexpr std::string_view kRoleNames[] = {"temporary",       "activation", "gradient",
                                           "optimizer_state", "buffer",     "parameter"};

// The number of the parameter or buffer that a `role` event is about.
int64_t member_in(const Event& role) {
  return (role["of"].is_null() ? role["target"]["tensor"] : role["of"]).integer();
}

}  // namespace

void StorageRoles::claim(const Value& tensor, Role role, int64_t member) {
  Storage& storage = storages_[tensor["storage"].integer()];
  if (role <= storage.role) return;
  storage.role = role;
  storage.member = member;
}

void StorageRoles::learn(const Event& event) {
  if (event.kind == "storage_new") {
    storages_[event["storage"].integer()].birth = event.id;
  } else if (event.kind == "save") {
    claim(event["saved"], Role::Activation, 0);
  } else if (event.kind == "grad") {
    claim(event["grad"], Role::Gradient, event["leaf"]["tensor"].integer());
  } else if (event.kind == "role") {
    const auto* name = std::ranges::find(kRoleNames, event["role"].text());
    if (name != std::end(kRoleNames))
      claim(event["target"], static_cast<Role>(name - kRoleNames), member_in(event));
  }
}

void StorageRoles::annotate(Event& event, const Asides& asides,
                            const Attribution& attribution) const {
  if (event.kind == "role") {
    const auto member = asides.members.find(member_in(event));
    if (member == asides.members.end()) return erase_field(event.fields, "module");
    event.name = member->second.name;
    return set_field(event.fields, "module", {member->second.module});
  }
  if (!event.kind.starts_with("storage_")) return;
  const auto known = storages_.find(event["storage"].integer());
  if (known == storages_.end()) return;
  const Storage& storage = known->second;
  if (storage.role != Role::Temporary)
    set_field(event.fields, "role", {std::string(kRoleNames[static_cast<size_t>(storage.role)])});
  if (const auto member = asides.members.find(storage.member); member != asides.members.end()) {
    set_field(event.fields, "owner", {member->second.module});
  } else if (storage.birth && !attribution.module_of(*storage.birth).empty()) {
    set_field(event.fields, "owner", {attribution.module_of(*storage.birth)});
  }
}

}  // namespace glass::impl
