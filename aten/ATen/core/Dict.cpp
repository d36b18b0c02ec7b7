#include <ATen/core/Dict.h>
#include <ATen/core/Tuple.h>

#include <stdexcept>

namespace c10::detail {
namespace {

template <class T>
void append_bytes(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Appends bytes that are equal exactly when two keys are. Tensors are compared by identity.
void append_identity(std::string& out, const IValue& key) {
  using Tag = IValue::Tag;
  append_bytes(out, key.tag());
  switch (key.tag()) {
    case Tag::None: return;
    case Tag::Bool: return append_bytes(out, key.toBool());
    case Tag::Int: return append_bytes(out, key.toInt());
    case Tag::Double: return append_bytes(out, key.toDouble() + 0.0);  // -0 becomes 0.
    case Tag::Device: return append_bytes(out, key.toDevice());
    case Tag::Tensor: return append_bytes(out, key.toTensor().unsafeGetTensorImpl());
    case Tag::String:
      append_bytes(out, key.toStringRef().size());
      out += key.toStringRef();
      return;
    case Tag::Tuple:
      append_bytes(out, key.toTupleRef().size());
      for (const IValue& item : key.toTupleRef().elements()) append_identity(out, item);
      return;
    default: C10_THROW_ERROR(TypeError, "a ", key.tagKind(), " cannot be the key of a dict");
  }
}

std::string identity_of(const IValue& key) {
  std::string identity;
  append_identity(identity, key);
  return identity;
}

}  // namespace

size_t DictTable::find(const IValue& key) const {
  const auto found = places_.find(identity_of(key));
  return found == places_.end() ? entries_.size() : found->second;
}

const IValue& DictTable::at(const IValue& key) const {
  const size_t place = find(key);
  if (place == entries_.size()) throw std::out_of_range(str("the dict has no key ", key));
  return entries_[place].second;
}

std::pair<size_t, bool> DictTable::insert(IValue key, IValue value, bool replace) {
  const auto [found, is_new] = places_.emplace(identity_of(key), entries_.size());
  if (is_new) {
    entries_.emplace_back(std::move(key), std::move(value));
  } else if (replace) {
    entries_[found->second].second = std::move(value);
  }
  return {found->second, is_new};
}

bool DictTable::erase(const IValue& key) {
  const auto erased = places_.extract(identity_of(key));
  if (erased.empty()) return false;
  entries_.erase(entries_.begin() + static_cast<ptrdiff_t>(erased.mapped()));
  for (auto& [identity, place] : places_) place -= place > erased.mapped() ? 1 : 0;
  return true;
}

}  // namespace c10::detail
