#include <glass/Formats.h>
#include <glass/impl/formats/Checkpoint.h>
#include <glass/impl/formats/Npy.h>
#include <glass/impl/formats/Safetensors.h>

namespace glass {
namespace {

template <class Read>
auto load(const std::string& path, Read read) {
  auto result = std::invoke_result_t<Read, impl::Source&>();
  impl::naming_errors("load", "'" + path + "'", [&] { result = read(*impl::file_source(path)); });
  return result;
}

void save(const std::string& path, c10::function_ref<void(impl::Sink)> write) {
  impl::naming_errors("save", "'" + path + "'", [&] { impl::write_atomically(path, write); });
}

}  // namespace

c10::IValue load_checkpoint(const std::string& path, std::optional<c10::Device> device) {
  return load(path, [&](impl::Source& file) { return impl::read_checkpoint(file, device); });
}

void save_checkpoint(const c10::IValue& value, const std::string& path) {
  save(path, [&](impl::Sink file) { impl::write_checkpoint(file, value); });
}

NamedTensors load_safetensors(const std::string& path, c10::Device device) {
  return load(path, [&](impl::Source& file) { return impl::read_safetensors(file, device); });
}

Metadata load_safetensors_metadata(const std::string& path) {
  return load(path, impl::read_safetensors_metadata);
}

void save_safetensors(const NamedTensors& tensors, const std::string& path,
                      const Metadata& metadata) {
  save(path, [&](impl::Sink file) { impl::write_safetensors(file, tensors, metadata); });
}

at::Tensor load_npy(const std::string& path, c10::Device device) {
  return load(path, [&](impl::Source& file) { return impl::read_npy(file, device); });
}

void save_npy(const at::Tensor& tensor, const std::string& path) {
  save(path, [&](impl::Sink file) { impl::write_npy(file, tensor); });
}

}  // namespace glass
