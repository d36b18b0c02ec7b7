#include <torch/serialize/archive.h>
#include <torch/serialize/impl/Checkpoint.h>
#include <torch/serialize/impl/OutputFile.h>

#include <ostream>

namespace torch::serialize {

OutputArchive::OutputArchive() : entries_(c10::impl::GenericDict()) {}

void OutputArchive::write(const std::string& key, const c10::IValue& ivalue) {
  entries_.toGenericDict().insert_or_assign(key, ivalue);
  whole_ = c10::IValue();
}

void OutputArchive::write(const std::string& key, const at::Tensor& tensor, bool /*is_buffer*/) {
  write(key, c10::IValue(tensor));
}

void OutputArchive::write(const std::string& key, OutputArchive& nested_archive) {
  TORCH_CHECK(&nested_archive != this, "an archive cannot be written into itself");
  write(key, nested_archive.content());
}

void OutputArchive::merge(const std::string& prefix, const OutputArchive& other) {
  for (const auto& entry : other.entries_.toGenericDict().copy())
    write(prefix + '.' + entry.key().toStringRef(), entry.value());
}

void OutputArchive::save_to(const std::string& filename) {
  impl::save_file(filename, [&](impl::Sink file) { impl::write_checkpoint(file, content()); });
}

void OutputArchive::save_to(std::ostream& stream) {
  const auto write = [&](std::string_view bytes) {
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush();
    TORCH_CHECK(stream.good(), "it is not open, or has no room");
  };
  impl::naming_errors("save", "to the stream", [&] { impl::write_checkpoint(write, content()); });
}

void OutputArchive::save_to(const std::function<size_t(const void*, size_t)>& func) {
  const auto write = [&](std::string_view bytes) {
    while (!bytes.empty()) {
      const size_t taken = func(bytes.data(), bytes.size());
      TORCH_CHECK(taken > 0 && taken <= bytes.size(), "it took ", taken, " of ", bytes.size(),
                  " bytes");
      bytes.remove_prefix(taken);
    }
  };
  impl::naming_errors("save", "through the function",
                      [&] { impl::write_checkpoint(write, content()); });
}

OutputArchive& operator<<(OutputArchive& archive, const at::Tensor& tensor) {
  archive.write("0", tensor);
  if (archive.entries_.toGenericDict().size() == 1) archive.whole_ = tensor;
  return archive;
}

OutputArchive& operator<<(OutputArchive& archive, const std::vector<at::Tensor>& tensors) {
  for (size_t i = 0; i < tensors.size(); ++i) archive.write(std::to_string(i), tensors[i]);
  if (archive.entries_.toGenericDict().size() == tensors.size()) archive.whole_ = tensors;
  return archive;
}

OutputArchive& operator<<(OutputArchive& archive,
                          const OrderedDict<std::string, at::Tensor>& tensors) {
  for (const auto& item : tensors) archive.write(item.key(), item.value());
  return archive;
}

}  // namespace torch::serialize
