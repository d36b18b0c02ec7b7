/// \file
/// The `.safetensors` format: the length of a JSON header, the header, and the tensors' elements.
#pragma once

#include <glass/Formats.h>
#include <glass/impl/formats/Sink.h>
#include <glass/impl/formats/Source.h>

namespace glass::impl {

inline constexpr uint64_t kMaxSafetensorsHeader = 100'000'000;

/// Whether `source` starts as such a file does. The format has no magic number.
bool is_safetensors(Source& source);
NamedTensors read_safetensors(Source& source, c10::Device device);
Metadata read_safetensors_metadata(Source& source);
void write_safetensors(Sink sink, const NamedTensors& tensors, const Metadata& metadata);

}  // namespace glass::impl
