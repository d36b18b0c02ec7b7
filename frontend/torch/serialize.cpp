#include <torch/serialize.h>
#include <torch/serialize/impl/Checkpoint.h>

namespace torch {

std::vector<char> pickle_save(const c10::IValue& ivalue) {
  std::vector<char> data;
  const auto append = [&](std::string_view bytes) {
    data.insert(data.end(), bytes.begin(), bytes.end());
  };
  serialize::impl::naming_errors("save", "to memory",
                                 [&] { serialize::impl::write_checkpoint(append, ivalue); });
  return data;
}

c10::IValue pickle_load(const std::vector<char>& data) {
  c10::IValue value;
  serialize::impl::naming_errors("load", "the bytes in memory", [&] {
    const serialize::impl::SourcePtr source =
        serialize::impl::memory_source({data.data(), data.size()});
    value = serialize::impl::read_checkpoint(*source, std::nullopt);
  });
  return value;
}

}  // namespace torch
