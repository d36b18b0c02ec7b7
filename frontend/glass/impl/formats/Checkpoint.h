/// \file
/// A whole checkpoint as an IValue, in and out.
#pragma once

#include <ATen/core/Dict.h>
#include <ATen/core/Tuple.h>
#include <glass/impl/formats/Sink.h>
#include <glass/impl/formats/Source.h>

namespace glass::impl {

/// What a `.pt` file of either form holds, or the tensors of a `.safetensors` file as a dict.
c10::IValue read_checkpoint(Source& source, std::optional<c10::Device> device);

/// Writes what Python's `torch.save` would.
void write_checkpoint(Sink sink, const c10::IValue& value);

}  // namespace glass::impl
