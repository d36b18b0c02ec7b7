#include <glass/Formats.h>
#include <torch/serialize/impl/Checkpoint.h>
#include <torch/serialize/impl/InputFile.h>
#include <torch/serialize/impl/Npy.h>
#include <torch/serialize/impl/OutputFile.h>
#include <torch/serialize/impl/Safetensors.h>

namespace glass {
namespace {

namespace formats = torch::serialize::impl;

template <class Read>
auto load(const std::string& path, Read read) {
  auto result = std::invoke_result_t<Read, formats::Source&>();
  formats::naming_errors("load", "'" + path + "'",
                         [&] { result = read(*formats::file_source(path)); });
  return result;
}

}  // namespace

c10::IValue load_checkpoint(const std::string& path, std::optional<c10::Device> device) {
  return load(path, [&](formats::Source& file) { return formats::read_checkpoint(file, device); });
}

void save_checkpoint(const c10::IValue& value, const std::string& path) {
  formats::save_file(path, [&](formats::Sink file) { formats::write_checkpoint(file, value); });
}

NamedTensors load_safetensors(const std::string& path, c10::Device device) {
  return load(path, [&](formats::Source& file) { return formats::read_safetensors(file, device); });
}

Metadata load_safetensors_metadata(const std::string& path) {
  return load(path, formats::read_safetensors_metadata);
}

void save_safetensors(const NamedTensors& tensors, const std::string& path,
                      const Metadata& metadata) {
  formats::save_file(
      path, [&](formats::Sink file) { formats::write_safetensors(file, tensors, metadata); });
}

at::Tensor load_npy(const std::string& path, c10::Device device) {
  return load(path, [&](formats::Source& file) { return formats::read_npy(file, device); });
}

void save_npy(const at::Tensor& tensor, const std::string& path) {
  formats::save_file(path, [&](formats::Sink file) { formats::write_npy(file, tensor); });
}

}  // namespace glass
