#include <glass/impl/formats/Checkpoint.h>
#include <torch/serialize.h>

namespace torch {

std::vector<char> pickle_save(const c10::IValue& ivalue) {
  std::vector<char> data;
  const auto append = [&](std::string_view bytes) {
    data.insert(data.end(), bytes.begin(), bytes.end());
  };
  glass::impl::naming_errors("save", "to memory",
                             [&] { glass::impl::write_checkpoint(append, ivalue); });
  return data;
}

c10::IValue pickle_load(const std::vector<char>& data) {
  c10::IValue value;
  glass::impl::naming_errors("load", "the bytes in memory", [&] {
    const glass::impl::SourcePtr source = glass::impl::memory_source({data.data(), data.size()});
    value = glass::impl::read_checkpoint(*source, std::nullopt);
  });
  return value;
}

}  // namespace torch
