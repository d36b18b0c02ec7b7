/// \file
/// The `.safetensors` format: the length of a JSON header, the header, and the tensors' elements.
#pragma once

#include <ATen/core/TensorBody.h>
#include <torch/ordered_dict.h>
#include <torch/serialize/impl/Sink.h>
#include <torch/serialize/impl/Source.h>

namespace torch::serialize::impl {

using NamedTensors = OrderedDict<std::string, at::Tensor>;
using Metadata = OrderedDict<std::string, std::string>;

inline constexpr uint64_t kMaxSafetensorsHeader = 100'000'000;

/// Whether `source` starts as such a file does. The format has no magic number.
bool is_safetensors(Source& source);
NamedTensors read_safetensors(Source& source, c10::Device device);
Metadata read_safetensors_metadata(Source& source);
void write_safetensors(Sink sink, const NamedTensors& tensors, const Metadata& metadata);

}  // namespace torch::serialize::impl
