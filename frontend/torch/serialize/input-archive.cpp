#include <c10/core/GradMode.h>
#include <torch/serialize/archive.h>
#include <torch/serialize/impl/Checkpoint.h>
#include <torch/serialize/impl/InputFile.h>

namespace torch::serialize {
namespace {

using c10::IValue;
using impl::shown;
using Visitor = c10::function_ref<void(const std::string& name, const IValue& value)>;

bool is_container(const IValue& value) {
  return value.isGenericDict() || value.isList() || value.isTuple();
}

// Only strings and integers serve as names. Entries with other keys are passed over.
void for_each_entry(const IValue& container, Visitor visit) {
  if (container.isGenericDict()) {
    for (const auto& entry : container.toGenericDict()) {
      if (entry.key().isString()) visit(entry.key().toStringRef(), entry.value());
      if (entry.key().isInt()) visit(std::to_string(entry.key().toInt()), entry.value());
    }
  } else {
    size_t index = 0;
    for (const IValue& item : container.toList()) visit(std::to_string(index++), item);
  }
}

// A shared container is walked once for each path to it, so `budget` bounds the bytes of all names.
void gather(const std::string& name, const IValue& value, int64_t& budget,
            OrderedDict<std::string, at::Tensor>& tensors) {
  budget -= static_cast<int64_t>(name.size());
  TORCH_CHECK(budget >= 0, "it shares containers so often that their names pass the limit");
  if (value.isTensor()) {
    TORCH_CHECK(!tensors.contains(name), "it has two tensors called ", shown(name));
    tensors.insert(name, value.toTensor());
  } else if (is_container(value)) {
    if (value.isGenericDict()) budget -= static_cast<int64_t>(value.toGenericDict().size());
    for_each_entry(value, [&](const std::string& key, const IValue& item) {
      if (item.isTensor() || is_container(item)) {
        gather(name + '.' + key, item, budget, tensors);
      } else {
        --budget;
      }
    });
  }
}

IValue read_from(const std::string& origin, c10::function_ref<impl::SourcePtr()> open,
                 std::optional<c10::Device> device) {
  IValue content;
  impl::naming_errors("load", origin, [&] { content = impl::read_checkpoint(*open(), device); });
  return content;
}

}  // namespace

void InputArchive::adopt(const IValue& content, std::string origin) {
  OrderedDict<std::string, IValue> entries;
  impl::naming_errors("load", origin, [&] {
    if (!is_container(content)) return static_cast<void>(entries.insert("0", content));
    for_each_entry(
        content, [&](const std::string& key, const IValue& value) { entries.insert(key, value); });
  });
  entries_ = std::move(entries);
  origin_ = std::move(origin);
}

void InputArchive::fail_absent(const char* kind, const std::string& key) const {
  constexpr size_t kMostListed = 10;
  std::string known;
  for (size_t i = 0; i < std::min(entries_.size(), kMostListed); ++i)
    known += (i == 0 ? "" : ", ") + shown(entries_[i].key());
  AT_ERROR(origin_, " has no ", kind, " called '", key, "'; it holds ",
           known.empty() ? "nothing" : known, entries_.size() > kMostListed ? " and more" : "");
}

bool InputArchive::try_read(const std::string& key, IValue& ivalue) {
  const IValue* found = entries_.find(key);
  if (found != nullptr) ivalue = *found;
  return found != nullptr;
}

bool InputArchive::try_read(const std::string& key, at::Tensor& tensor, bool /*is_buffer*/) {
  const IValue* found = entries_.find(key);
  if (found != nullptr && found->isNone() && !tensor.defined()) return true;  // Saved undefined.
  if (found == nullptr || !found->isTensor()) return false;
  if (tensor.defined()) {
    const c10::AutoGradMode no_grad(false);
    const at::Tensor saved = found->toTensor().detach();
    if (saved.device() == tensor.device() && saved.scalar_type() == tensor.scalar_type()) {
      tensor.set_(saved);
    } else {
      tensor.set_data(saved);
    }
  } else {
    tensor = found->toTensor();
  }
  return true;
}

bool InputArchive::try_read(const std::string& key, InputArchive& archive) {
  if (const IValue* found = entries_.find(key)) {
    if (!is_container(*found)) return false;
    archive.adopt(IValue(*found), origin_);
    return true;
  }
  const std::string prefix = key + '.';
  const c10::impl::GenericDict below;
  for (const auto& entry : entries_)
    if (entry.key().starts_with(prefix)) below.insert(entry.key().substr(prefix.size()), *entry);
  if (!below.empty()) archive.adopt(below, origin_);
  return !below.empty();
}

void InputArchive::read(const std::string& key, IValue& ivalue) {
  if (!try_read(key, ivalue)) fail_absent("value", key);
}

void InputArchive::read(const std::string& key, at::Tensor& tensor, bool is_buffer) {
  if (!try_read(key, tensor, is_buffer)) fail_absent("tensor", key);
}

void InputArchive::read(const std::string& key, InputArchive& archive) {
  if (!try_read(key, archive)) fail_absent("nested archive", key);
}

void InputArchive::load_from(const std::string& filename, std::optional<c10::Device> device) {
  const std::string origin = "'" + filename + "'";
  adopt(read_from(origin, [&] { return impl::file_source(filename); }, device), origin);
}

void InputArchive::load_from(std::istream& stream, std::optional<c10::Device> device) {
  const std::string origin = "the stream";
  adopt(read_from(origin, [&] { return impl::stream_source(stream); }, device), origin);
}

void InputArchive::load_from(const char* data, size_t size, std::optional<c10::Device> device) {
  const std::string origin = "the bytes in memory";
  adopt(read_from(origin, [&] { return impl::memory_source({data, size}); }, device), origin);
}

void InputArchive::load_from(const std::function<size_t(uint64_t, void*, size_t)>& read_func,
                             const std::function<size_t()>& size_func,
                             std::optional<c10::Device> device) {
  const std::string origin = "what the function reads";
  const auto open = [&] { return impl::function_source(read_func, size_func()); };
  adopt(read_from(origin, open, device), origin);
}

std::vector<std::string> InputArchive::keys() { return entries_.keys(); }

OrderedDict<std::string, at::Tensor> InputArchive::tensors() const {
  OrderedDict<std::string, at::Tensor> tensors("tensor");
  int64_t budget = int64_t{1} << 27;
  impl::naming_errors("load", origin_, [&] {
    for (const auto& entry : entries_) gather(entry.key(), entry.value(), budget, tensors);
  });
  return tensors;
}

InputArchive& operator>>(InputArchive& archive, at::Tensor& tensor) {
  archive.read("0", tensor);
  return archive;
}

InputArchive& operator>>(InputArchive& archive, std::vector<at::Tensor>& tensors) {
  // As in libtorch, they are appended.
  std::vector<at::Tensor> saved(archive.keys().size());
  for (size_t i = 0; i < saved.size(); ++i) archive.read(std::to_string(i), saved[i]);
  tensors.insert(tensors.end(), saved.begin(), saved.end());
  return archive;
}

InputArchive& operator>>(InputArchive& archive, OrderedDict<std::string, at::Tensor>& tensors) {
  tensors = archive.tensors();
  return archive;
}

}  // namespace torch::serialize
