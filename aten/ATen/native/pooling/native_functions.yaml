# Max, average and adaptive pooling. ../README.md explains the fields.

- func: max_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, int[1] dilation=1, bool ceil_mode=False) -> Tensor
  doc: The largest element in each window of a signal.

- func: max_pool1d_with_indices(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, int[1] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: The largest element in each window of a signal, and where it lay.

- func: max_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False) -> Tensor
  doc: The largest element in each window of an image.

- func: max_pool2d_with_indices(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: The largest element in each window of an image, and where in its plane it lay.
  module: nn
  out: max_pool2d_with_indices.out
  dispatch:
    CPU, CUDA, Meta: max_pool2d_with_indices
  tags: core

- func: max_pool2d_with_indices_backward(Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, int[2] dilation, bool ceil_mode, Tensor indices) -> Tensor
  doc: The gradient of `max_pool2d`.
  module: nn
  dispatch:
    CPU, CUDA, Meta: max_pool2d_with_indices_backward
  tags: core

- func: avg_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, bool ceil_mode=False, bool count_include_pad=True) -> Tensor
  doc: The mean of each window of a signal.
  tags: core

- func: avg_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  doc: The mean of each window of an image.
  module: nn
  out: avg_pool2d.out
  dispatch:
    CPU, CUDA, Meta: avg_pool2d
  tags: core

- func: avg_pool2d_backward(Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
  doc: The gradient of `avg_pool2d`.
  module: nn
  dispatch:
    CPU, CUDA, Meta: avg_pool2d_backward
  tags: core

- func: adaptive_avg_pool1d(Tensor self, int[1] output_size) -> Tensor
  doc: The means of `output_size` windows that together cover a signal.
  tags: core

- func: adaptive_avg_pool2d(Tensor self, int[2] output_size) -> Tensor
  doc: The means of a grid of `output_size` windows that together cover an image.
  module: nn
  out: adaptive_avg_pool2d.out

- func: _adaptive_avg_pool2d(Tensor self, int[2] output_size) -> Tensor
  doc: The kernel of `adaptive_avg_pool2d`.
  dispatch:
    CPU, CUDA, Meta: _adaptive_avg_pool2d
  tags: core

- func: _adaptive_avg_pool2d_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `adaptive_avg_pool2d`.
  module: nn
  dispatch:
    CPU, CUDA, Meta: _adaptive_avg_pool2d_backward
  tags: core

- func: max_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, int[3] dilation=1, bool ceil_mode=False) -> Tensor
  doc: The largest element in each window of a volume.

- func: max_pool3d_with_indices(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, int[3] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: The largest element in each window of a volume, and where in its volume it lay.
  module: nn
  dispatch:
    CompositeExplicitAutograd: max_pool3d_with_indices
  tags: core

- func: avg_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  doc: The mean of each window of a volume.
  module: nn
  dispatch:
    CPU, CUDA, Meta: avg_pool3d
  tags: core

- func: avg_pool3d_backward(Tensor grad_output, Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
  doc: The gradient of `avg_pool3d`.
  module: nn
  dispatch:
    CPU, CUDA, Meta: avg_pool3d_backward

- func: adaptive_avg_pool3d(Tensor self, int[3] output_size) -> Tensor
  doc: The means of a grid of `output_size` windows that together cover a volume.
  module: nn

- func: _adaptive_avg_pool3d(Tensor self, int[3] output_size) -> Tensor
  doc: The kernel of `adaptive_avg_pool3d`.
  dispatch:
    CPU, CUDA, Meta: _adaptive_avg_pool3d
  tags: core

- func: _adaptive_avg_pool3d_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `adaptive_avg_pool3d`.
  module: nn
  dispatch:
    CPU, CUDA, Meta: _adaptive_avg_pool3d_backward

- func: adaptive_max_pool1d(Tensor self, int[1] output_size) -> (Tensor, Tensor)
  doc: The maxima of the windows of `adaptive_avg_pool1d`, and where they lay.

- func: adaptive_max_pool2d(Tensor self, int[2] output_size) -> (Tensor, Tensor)
  doc: The maxima of the windows of `adaptive_avg_pool2d`, and where they lay.
  module: nn
  dispatch:
    CompositeExplicitAutograd: adaptive_max_pool2d

- func: adaptive_max_pool3d(Tensor self, int[3] output_size) -> (Tensor, Tensor)
  doc: The maxima of the windows of `adaptive_avg_pool3d`, and where they lay.
  module: nn
  dispatch:
    CompositeExplicitAutograd: adaptive_max_pool3d
