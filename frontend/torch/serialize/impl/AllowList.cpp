#include <torch/serialize/impl/AllowList.h>
#include <torch/serialize/impl/Elements.h>

#include <algorithm>

namespace torch::serialize::impl {
namespace {

using Kind = Value::Kind;

std::map<std::string, Allowed> make_allow_list() {
  using enum Recipe;
  // [list]
  std::map<std::string, Allowed> list = {
      {"torch._utils._rebuild_tensor", {Tensor}},
      {"torch._utils._rebuild_tensor_v2", {Tensor}},
      {"torch._utils._rebuild_tensor_v3", {UntypedTensor}},
      {"torch._utils._rebuild_meta_tensor_no_storage", {MetaTensor}},
      {"torch._utils._rebuild_parameter", {Parameter}},
      {"torch._utils._rebuild_parameter_with_state", {Parameter}},
      {"torch._tensor._rebuild_from_type_v2", {Subclass}},
      {"torch.Tensor", {OtherClass}},
      {"torch.nn.parameter.Parameter", {OtherClass}},
      {"torch.storage.UntypedStorage", {StorageClass, c10::kByte}},
      {"torch.Size", {Size}},
      {"torch.device", {Device}},
      {"collections.OrderedDict", {Dict}},
      {"collections.Counter", {Dict}},
      {"_codecs.encode", {Bytes}},
      {"numpy.ndarray", {OtherClass}},
      {"numpy.dtype", {NumpyDtype}},
  };
  // [list]
  for (const DtypeNames& names : dtype_names()) {
    list[c10::str("torch.", c10::impl::python_name(names.dtype))] = {Dtype, names.dtype};
    list[c10::str("torch.", names.dtype, "Storage")] = {StorageClass, names.dtype};
  }
  for (const std::string module : {"builtins", "__builtin__"}) {  // Protocol 2 has Python 2's name.
    list[module + ".set"] = list[module + ".frozenset"] = {Set};
    list[module + ".bytes"] = list[module + ".bytearray"] = {Bytes};
    list[module + ".complex"] = {Complex};
  }
  for (const std::string module : {"numpy._core", "numpy.core"}) {  // NumPy 2, and NumPy 1.
    list[module + ".multiarray._reconstruct"] = {NumpyArray};
    list[module + ".multiarray.scalar"] = {NumpyScalar};
    list[module + ".numeric._frombuffer"] = {NumpyBuffer};
  }
  for (const char* name : {"build_boollist", "build_doublelist", "build_intlist",
                           "build_tensorlist", "restore_type_tag"})
    list[c10::str("torch.jit._pickle.", name)] = {TaggedContainer};
  return list;
}

// Sharing costs a pickle two bytes, but a key is hashed in full each time that it is used, and a
// recipe copies what it is given. This adds up such work before any of it is done.
class Workload {
 public:
  explicit Workload(const Pickle& pickle)
      : limit_(64 * uint64_t{pickle.size_in_bytes()} + (uint64_t{1} << 24)),
        weights_(pickle.values().size()) {
    for (const Value& value : pickle.values()) charge_for(value);
  }

 private:
  static std::optional<Recipe> recipe_of(const Value& value) {
    if (!value.is_object()) return std::nullopt;
    const auto allowed = find_allowed(value.items[Value::kCallee]->as_name("what it calls"));
    return allowed ? std::optional(allowed->recipe) : std::nullopt;
  }

  static bool is_mutable(const Value& value) {
    return value.kind == Kind::List || value.kind == Kind::Dict || value.kind == Kind::Set;
  }

  // The steps that it takes to hash, compare or copy a value. To copy a mutable container is to
  // hash its keys or its items at most, and none of those can be another such container.
  uint64_t weigh(const Value& value, int depth = 1) {
    if (weights_[value.index] != 0) return weights_[value.index];
    check_nesting(depth);  // This also ends a circle.
    uint64_t weight = 1 + value.text.size() + value.items.size();
    if (value.is_object() ? recipe_of(value).has_value() : value.kind != Kind::Persistent) {
      for (size_t i = 0; i < value.items.size(); i += value.kind == Kind::Dict ? 2 : 1) {
        const Value* item = value.items[i];
        if (item == nullptr || item->kind == Kind::Global) continue;
        if (is_mutable(value) && is_mutable(*item)) continue;
        weight = std::min(weight + weigh(*item, depth + 1), limit_ + 1);
      }
    }
    return weights_[value.index] = weight;
  }

  void charge_for(const Value& value) {
    const std::optional<Recipe> recipe = recipe_of(value);
    const bool is_hashed =
        value.kind == Kind::Dict || value.kind == Kind::Set || value.kind == Kind::FrozenSet;
    if (is_hashed || recipe) charge(weigh(value));
    if (recipe != Recipe::Set && recipe != Recipe::Dict) return;
    for (const Value* given : value.items[Value::kArguments]->items) {
      TORCH_CHECK(given->kind == Kind::List || given->kind == Kind::Dict,
                  "its pickle is corrupt: a dict or a set is made from neither a list nor a dict");
      if (recipe == Recipe::Set || given->kind == Kind::Dict) continue;
      for (const Value* pair : given->items) {
        pair->as_sequence("an entry of a dict", 2);
        charge(weigh(*pair));
      }
    }
  }

  void charge(uint64_t steps) {
    total_ += steps;
    TORCH_CHECK(total_ <= limit_, "its pickle repeats shared values so often that it would grow ",
                "past the limit of 64 times its size");
  }

  uint64_t limit_;
  uint64_t total_ = 0;
  std::vector<uint64_t> weights_;
};

}  // namespace

const std::map<std::string, Allowed>& allow_list() {
  static const std::map<std::string, Allowed> list = make_allow_list();
  return list;
}

std::optional<Allowed> find_allowed(const std::string& name) {
  if (name.starts_with("__torch__.")) return Allowed{Recipe::ScriptRecord};
  const auto found = allow_list().find(name);
  return found == allow_list().end() ? std::nullopt : std::optional(found->second);
}

// [check]
void check_allowed(const Pickle& pickle, const std::set<std::string>& also) {
  for (const Value& value : pickle.values()) {
    if (value.kind != Kind::Global) continue;
    const std::string name = value.as_name("");
    TORCH_CHECK(find_allowed(name) || also.contains(name), "its pickle names ", shown(name),
                ", which is not on the allow-list of tensors and plain containers");
  }
  const Workload within_bounds(pickle);
}
// [check]

}  // namespace torch::serialize::impl
