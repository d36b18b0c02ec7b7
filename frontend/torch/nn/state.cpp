// How a module's tensors get out of it and back in. A load that fails changes nothing.
#include <torch/nn/module.h>
#include <torch/serialize/archive.h>

#include <unordered_map>

namespace torch::nn {
namespace {

using State = OrderedDict<std::string, Tensor>;

// How some saved tensors differ from those that a module has.
struct Comparison {
  Comparison(const State& own, const State& saved) {
    for (const auto& item : own) {
      const Tensor* other = saved.find(item.key());
      if (other == nullptr || !other->defined()) {
        keys.missing_keys.push_back(item.key());
      } else if (other->sizes() != item->sizes()) {
        misshapen.push_back(
            str(item.key(), " has sizes ", other->sizes(), ", not ", item->sizes()));
      } else if (other->is_meta() && !item->is_meta()) {
        misshapen.push_back(item.key() + " is on meta, and has no elements");
      }
    }
    for (const auto& item : saved) {
      if (!own.contains(item.key())) keys.unexpected_keys.push_back(item.key());
    }
  }

  std::string report() const {
    std::string text;
    const auto list = [&](const char* title, const std::vector<std::string>& names) {
      for (size_t i = 0; i < names.size(); ++i) text += (i == 0 ? title : "; ") + names[i];
    };
    list("\n  missing: ", keys.missing_keys);
    list("\n  extra: ", keys.unexpected_keys);
    list("\n  misshapen: ", misshapen);
    return text;
  }

  IncompatibleKeys keys;
  std::vector<std::string> misshapen;
};

// A file may hold views. But a write to one of a module's tensors must change no other.
void give_each_its_own_memory(const State& tensors) {
  std::unordered_map<const void*, const TensorImpl*> owners;
  for (const auto& item : tensors) {
    const TensorImpl* self = item->unsafeGetTensorImpl();
    const auto owner = owners.emplace(item->storage().unsafeGetStorageImpl(), self).first;
    if (owner->second != self || !item->is_non_overlapping_and_dense())
      item->set_data(item->clone());
  }
}

}  // namespace

State Module::state_dict() const {
  State state("tensor");
  for (const auto& item : collect_named({&Module::parameters_, &Module::buffers_}, true)) {
    state.insert(item.key(), item->detach());
  }
  return state;
}

// [load_state_dict]
IncompatibleKeys Module::load_state_dict(const State& state, bool strict) {
  const State own = state_dict();
  const Comparison fit(own, state);
  const bool names_agree = fit.keys.missing_keys.empty() && fit.keys.unexpected_keys.empty();
  TORCH_CHECK(fit.misshapen.empty() && (names_agree || !strict), "the state_dict does not fit ",
              name(), ":", fit.report());

  const NoGradGuard no_grad;
  for (const auto& item : own) {
    const Tensor* saved = state.find(item.key());
    if (saved != nullptr && saved->defined()) item->copy_(*saved);
  }
  return fit.keys;
}
// [load_state_dict]

void Module::save(serialize::OutputArchive& archive) const {
  for (const auto& item : collect_named({&Module::parameters_, &Module::buffers_}, false)) {
    archive.write(item.key(), item->detach());
  }
  for (const auto& child : children_) {
    if (!child.value()->is_serializable()) continue;
    serialize::OutputArchive inner;
    child.value()->save(inner);
    archive.merge(child.key(), inner);
  }
}

// A child may have a load() of its own, so what it needs cannot be checked beforehand. Instead the
// old memory is never written to, and is put back on a failure.
void Module::load(serialize::InputArchive& archive) {
  const NoGradGuard no_grad;
  const State all = collect_named({&Module::parameters_, &Module::buffers_}, true);
  const State before = state_dict();
  try {
    for (const auto& item : collect_named({&Module::parameters_, &Module::buffers_}, false)) {
      Tensor saved;
      archive.read(item.key(), saved);
      // An empty tensor is a placeholder, which takes any sizes.
      TORCH_CHECK(saved.sizes() == item->sizes() || item->numel() == 0, "wrong sizes");
      item->set_data(saved.to(item->scalar_type()));
    }
    for (const auto& child : children_) {
      if (!child.value()->is_serializable()) continue;
      serialize::InputArchive inner;  // A child with no tensors has left no trace in the file.
      archive.try_read(child.key(), inner);
      child.value()->load(inner);
    }
    give_each_its_own_memory(all);
  } catch (...) {
    for (const auto& item : all) item->set_data(before[item.key()]);
    const Comparison fit(before, archive.tensors());
    TORCH_CHECK(fit.keys.missing_keys.empty() && fit.misshapen.empty(), archive.origin(),
                " does not fit ", name(), ":", fit.report());
    throw;
  }
}

serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                     const std::shared_ptr<Module>& module) {
  TORCH_CHECK(module != nullptr, "a null module cannot be saved");
  module->save(archive);
  return archive;
}

serialize::InputArchive& operator>>(serialize::InputArchive& archive,
                                    const std::shared_ptr<Module>& module) {
  TORCH_CHECK(module != nullptr, "nothing can be loaded into a null module");
  module->load(archive);
  return archive;
}

}  // namespace torch::nn
