#include <ATen/ops/factories.h>
#include <torch/optim/serialize.h>
#include <torch/serialize/archive.h>

namespace torch::optim::impl {
namespace {

using torch::serialize::InputArchive;
using torch::serialize::OutputArchive;

InputArchive part_of(InputArchive& archive, const std::string& key) {
  InputArchive part;
  archive.read(key, part);
  return part;
}

// A group as a file has it: where its settings are, and the key of each parameter's state.
struct SavedGroup {
  InputArchive options;
  std::vector<std::string> keys;
};

std::string key_at(InputArchive& archive, const std::string& name) {
  IValue key;
  archive.read(name, key);
  TORCH_CHECK(key.isString() || key.isInt(), archive.origin(), " names a parameter by a ",
              key.tagKind(), ", where a number should be");
  return key.isString() ? key.toStringRef() : std::to_string(key.toInt());
}

// Python's layout, which is ours too: a list of dicts, each with the settings and `params`.
std::vector<SavedGroup> groups_from_python(InputArchive& list) {
  std::vector<SavedGroup> groups;
  for (const std::string& index : list.keys()) {
    SavedGroup& group = groups.emplace_back(SavedGroup{part_of(list, index), {}});
    InputArchive numbers = part_of(group.options, "params");
    for (const std::string& place : numbers.keys()) group.keys.push_back(key_at(numbers, place));
  }
  return groups;
}

// libtorch spells a list as `name/size`, `name/0` and so on, and names parameters by address.
std::vector<SavedGroup> groups_from_libtorch(InputArchive& list) {
  const auto length = [](InputArchive& archive, const char* key) {
    Tensor number;
    archive.read(key, number);
    return number.item<int64_t>();
  };
  std::vector<SavedGroup> groups;
  for (int64_t g = 0, count = length(list, "param_groups/size"); g < count; ++g) {
    InputArchive saved = part_of(list, str("param_groups/", g));
    SavedGroup& group = groups.emplace_back(SavedGroup{part_of(saved, "options"), {}});
    for (int64_t p = 0, size = length(saved, "params/size"); p < size; ++p) {
      group.keys.push_back(key_at(saved, str("params/", p)));
    }
  }
  return groups;
}

// Gives each tensor of `state` the dtype, device and strides of its parameter.
void fit_to(const Tensor& parameter, OptimizerParamState& state, const std::string& origin) {
  const NoGradGuard no_grad;
  for (const Field& field : state.list_fields()) {
    Tensor* const* member = std::get_if<Tensor*>(&field.member);
    if (member == nullptr || !(*member)->defined()) continue;
    Tensor& saved = **member;
    TORCH_CHECK(saved.sizes() == parameter.sizes(), origin, " has a `", field.name, "` with sizes ",
                saved.sizes(), " for a parameter with sizes ", parameter.sizes());
    saved = at::empty_like(parameter).copy_(saved);
  }
}

}  // namespace

void save(OutputArchive& archive, const Optimizer& optimizer) {
  c10::Dict<IValue, IValue> states;
  c10::List<IValue> groups;
  int64_t number = 0;
  for (const OptimizerParamGroup& group : optimizer.param_groups()) {
    c10::List<IValue> numbers;
    for (const Tensor& parameter : group.params()) {
      const auto state = optimizer.state().find(parameter.unsafeGetTensorImpl());
      if (state != optimizer.state().end() && state->second != nullptr) {
        OutputArchive saved;
        state->second->serialize(saved);
        states.insert(number, saved.entries());
      }
      numbers.push_back(number++);
    }
    OutputArchive saved;
    group.options().serialize(saved);
    saved.write("params", IValue(numbers));
    groups.push_back(saved.entries());
  }
  archive.write("state", IValue(states));
  archive.write("param_groups", IValue(groups));
}

void load(InputArchive& archive, Optimizer& optimizer, MakeState make) {
  const std::string& origin = archive.origin();
  InputArchive states = part_of(archive, "state");
  InputArchive list = part_of(archive, "param_groups");
  IValue version;
  std::vector<SavedGroup> saved = archive.try_read("pytorch_version", version)
                                      ? groups_from_libtorch(list)
                                      : groups_from_python(list);
  std::vector<OptimizerParamGroup>& groups = optimizer.param_groups();
  TORCH_CHECK(saved.size() == groups.size(), origin, " has ", saved.size(),
              " parameter groups, but the optimizer has ", groups.size());

  // Read everything aside, so that an error leaves the optimizer as it was.
  std::vector<std::unique_ptr<OptimizerOptions>> options;
  Optimizer::State loaded;
  for (size_t g = 0; g < groups.size(); ++g) {
    const std::vector<Tensor>& parameters = groups[g].params();
    TORCH_CHECK(saved[g].keys.size() == parameters.size(), origin, " has ", saved[g].keys.size(),
                " parameters in group ", g, ", but the optimizer has ", parameters.size());
    options.push_back(groups[g].options().clone());
    options.back()->serialize(saved[g].options);
    for (size_t p = 0; p < parameters.size(); ++p) {
      InputArchive part;
      if (!states.try_read(saved[g].keys[p], part) || part.keys().empty()) continue;
      TORCH_CHECK(make != nullptr, origin, " holds state, and this optimizer must override load() ",
                  "to read that; see torch::optim::serialize");
      std::unique_ptr<OptimizerParamState> state = make();
      state->serialize(part);
      fit_to(parameters[p], *state, origin);
      loaded[parameters[p].unsafeGetTensorImpl()] = std::move(state);
    }
  }

  for (size_t g = 0; g < groups.size(); ++g) groups[g].set_options(std::move(options[g]));
  optimizer.state() = std::move(loaded);
}

}  // namespace torch::optim::impl
