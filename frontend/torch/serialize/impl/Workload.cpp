// Sharing costs a pickle two bytes, but a key is hashed in full each time that it is used, and a
// recipe copies what it is given. This adds up such work before any of it is done.
//
// The two have different bounds. A pickler never shares what a recipe copies, so that bound is
// tight. Programs do use one large key in many dicts, so the bound on hashing is loose: it is there
// for a key that holds another twice, which holds another twice, and so on.
#include <c10/util/Exception.h>
#include <torch/serialize/impl/AllowList.h>

#include <algorithm>

namespace torch::serialize::impl {
namespace {

using Kind = Value::Kind;

constexpr uint64_t kCopiedPerByte = 64;
constexpr uint64_t kStepsPerByte = 4096;
constexpr uint64_t kAllowance = uint64_t{1} << 24;  // For a pickle of any size.

struct Cost {
  uint64_t steps = 0;   // To hash or compare a value.
  uint64_t copied = 0;  // The bytes and items in a copy of it.

  void add(Cost more) {
    constexpr uint64_t kBeyondAnyLimit = uint64_t{1} << 62;
    steps = std::min(steps + more.steps, kBeyondAnyLimit);
    copied = std::min(copied + more.copied, kBeyondAnyLimit);
  }
};

std::optional<Recipe> recipe_of(const Value& value) {
  if (!value.is_object()) return std::nullopt;
  const auto allowed = find_allowed(value.items[Value::kCallee]->as_name("what it calls"));
  return allowed ? std::optional(allowed->recipe) : std::nullopt;
}

bool is_mutable(const Value& value) {
  return value.kind == Kind::List || value.kind == Kind::Dict || value.kind == Kind::Set;
}

class Workload {
 public:
  explicit Workload(const Pickle& pickle)
      : size_(pickle.size_in_bytes()), costs_(pickle.values().size()) {}

  void charge_for(const Value& value) {
    if (value.kind == Kind::Dict || value.kind == Kind::Set || value.kind == Kind::FrozenSet)
      charge({.steps = cost_of(value).steps});
    const std::optional<Recipe> recipe = recipe_of(value);
    if (recipe) charge(cost_of(value));
    if (recipe != Recipe::Set && recipe != Recipe::Dict) return;
    for (const Value* given : value.items[Value::kArguments]->items) {
      TORCH_CHECK(given->kind == Kind::List || given->kind == Kind::Dict,
                  "its pickle is corrupt: a dict or a set is made from neither a list nor a dict");
      if (recipe == Recipe::Set || given->kind == Kind::Dict) continue;
      for (const Value* pair : given->items) {
        pair->as_sequence("an entry of a dict", 2);
        charge({.steps = cost_of(*pair).steps});
      }
    }
  }

  // An object may be given any number of states, and a recipe copies each.
  void charge_for(const Change& change) {
    if (change.part == Value::kState && recipe_of(*change.target)) charge(cost_of(*change.source));
  }

 private:
  // To copy a container is to hash its keys or its items at most, and none of those can be a
  // mutable container. Text is hashed many bytes at a step.
  Cost cost_of(const Value& value, int depth = 1) {
    if (costs_[value.index].steps != 0) return costs_[value.index];
    check_nesting(depth);  // This also ends a circle.
    check_chain(value.tuple_depth);
    Cost cost{1 + value.text.size() / 32 + value.items.size(),
              1 + value.text.size() + value.items.size()};
    const bool is_container = is_mutable(value) || value.kind == Kind::FrozenSet;
    if (value.is_object() ? recipe_of(value).has_value() : value.kind != Kind::Persistent) {
      for (size_t i = 0; i < value.items.size(); i += value.kind == Kind::Dict ? 2 : 1) {
        const Value* item = value.items[i];
        if (item == nullptr || item->kind == Kind::Global) continue;
        if (is_mutable(value) && is_mutable(*item)) continue;
        const Cost part = cost_of(*item, depth + 1);
        cost.add({part.steps, is_container ? 0 : part.copied});
      }
    }
    return costs_[value.index] = cost;
  }

  void charge(Cost cost) {
    total_.add(cost);
    TORCH_CHECK(total_.copied <= kCopiedPerByte * size_ + kAllowance,
                "its pickle repeats shared values so often that it would grow past the limit of ",
                kCopiedPerByte, " times its size");
    TORCH_CHECK(
        total_.steps <= kStepsPerByte * size_ + kAllowance,
        "its pickle repeats shared values so often that hashing them would pass the limit of ",
        kStepsPerByte, " times its size");
  }

  uint64_t size_;
  Cost total_;
  std::vector<Cost> costs_;
};

}  // namespace

void check_workload(const Pickle& pickle) {
  Workload workload(pickle);
  for (const Value& value : pickle.values()) workload.charge_for(value);
  for (const Change& change : pickle.changes()) workload.charge_for(change);
}

}  // namespace torch::serialize::impl
