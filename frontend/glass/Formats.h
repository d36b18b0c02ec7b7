/// \file
/// Reads and writes `.pt`, `.safetensors` and `.npy` files.
///
///     auto weights = glass::load_safetensors("model.safetensors");
///     c10::IValue saved = glass::load_checkpoint("checkpoint.pt");
///     int64_t epoch = saved.toGenericDict().at("epoch").toInt();
///
/// A file is not trusted: loading runs nothing that it names, and a bad one gives a c10::Error with
/// the file's name and the cause. A save that fails or is killed leaves a file that loads.
/// docs/formats.md gives the versions and limits. See \ref book_checkpoints.
#pragma once

#include <ATen/core/Dict.h>
#include <ATen/core/Tuple.h>
#include <torch/ordered_dict.h>

namespace glass {

/// Tensors by name, as in a `state_dict`.
using NamedTensors = torch::OrderedDict<std::string, at::Tensor>;
/// The free text in the header of a `.safetensors` file.
using Metadata = torch::OrderedDict<std::string, std::string>;

/// What Python's `torch.save` or libtorch's `torch::save` wrote, or the dict of tensors in a
/// `.safetensors` file. Tensors go to `device`, or else to where they were when they were saved.
c10::IValue load_checkpoint(const std::string& path,
                            std::optional<c10::Device> device = std::nullopt);
/// Writes what Python's `torch.load` reads. Tensors that share a storage share one when loaded.
void save_checkpoint(const c10::IValue& value, const std::string& path);

/// The tensors of a `.safetensors` file, in the order of their bytes.
NamedTensors load_safetensors(const std::string& path, c10::Device device = c10::kCPU);
/// The metadata of a `.safetensors` file. No tensor is read.
Metadata load_safetensors_metadata(const std::string& path);
/// Writes a `.safetensors` file. The format has no views, so each tensor is written in full.
void save_safetensors(const NamedTensors& tensors, const std::string& path,
                      const Metadata& metadata = Metadata());

/// The array in one of NumPy's `.npy` files. An array in Fortran order keeps its strides.
at::Tensor load_npy(const std::string& path, c10::Device device = c10::kCPU);
/// Writes a `.npy` file. NumPy has no bfloat16, so that dtype is refused.
void save_npy(const at::Tensor& tensor, const std::string& path);

}  // namespace glass
