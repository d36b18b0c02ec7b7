/// \file
/// Prints tensors as PyTorch's Python does. libtorch's C++ has a format of its own, which we do
/// not.
#pragma once

#include <ATen/core/TensorBody.h>

#include <iosfwd>
#include <string>

namespace at {

/// Prints `tensor([[1., 2.]], requires_grad=True)`.
std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

/// Prints as `operator<<` does, in lines of about `linesize` characters.
std::ostream& print(std::ostream& out, const Tensor& tensor, int64_t linesize);
/// The same, on `std::cout`.
void print(const Tensor& tensor, int64_t linesize = 80);

namespace impl {

/// The settings of Python's `torch.set_printoptions`.
struct PrintOptions {
  int precision = 4;
  int64_t threshold = 1000;  ///< A tensor with more elements shows only the edges.
  int64_t edgeitems = 3;
  int64_t linewidth = 80;
  std::optional<bool> sci_mode;
};

/// The settings of the whole program. Change them only while no other thread prints.
PrintOptions& print_options();

/// The text of `tensor`, with `prefix` in place of "tensor".
std::string format_tensor(const Tensor& tensor, const std::string& prefix = "tensor",
                          const PrintOptions& options = print_options());

}  // namespace impl
}  // namespace at
