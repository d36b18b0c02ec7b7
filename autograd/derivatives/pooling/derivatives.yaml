# The derivatives of ATen/native/pooling. ../README.md explains the fields.

- name: max_pool2d_with_indices
  node: MaxPool2DWithIndicesBackward0
  outputs: result0
  self: >
    max_pool2d_with_indices_backward(grad, self, kernel_size, stride, padding, dilation, ceil_mode,
    result1)

- name: max_pool2d_with_indices_backward
  node: MaxPool2DWithIndicesBackwardBackward0
  grad_output: picked_from_planes(grad, indices)
  self: zeros_like(grad)

- name: avg_pool2d
  node: AvgPool2DBackward0
  self: >
    avg_pool2d_backward(grad, self, kernel_size, stride, padding, ceil_mode, count_include_pad,
    divisor_override)

- name: avg_pool2d_backward
  node: AvgPool2DBackwardBackward0
  grad_output: >
    avg_pool2d(grad, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  self: zeros_like(grad)

- name: _adaptive_avg_pool2d
  node: AdaptiveAvgPool2DBackward0
  self: _adaptive_avg_pool2d_backward(grad, self)

- name: _adaptive_avg_pool2d_backward
  node: AdaptiveAvgPool2DBackwardBackward0
  grad_output: _adaptive_avg_pool2d(grad, last_sizes(grad_output.sizes(), 2))
  self: zeros_like(grad)

- name: max_pool3d_with_indices
  node: MaxPool3DWithIndicesBackward0
  outputs: result0
  self: to_maxima(grad, self.sizes(), result1, 3)

- name: adaptive_max_pool2d
  node: AdaptiveMaxPool2DBackward0
  outputs: result0
  self: to_maxima(grad, self.sizes(), result1, 2)

- name: adaptive_max_pool3d
  node: AdaptiveMaxPool3DBackward0
  outputs: result0
  self: to_maxima(grad, self.sizes(), result1, 3)

- name: avg_pool3d
  node: AvgPool3DBackward0
  self: >
    avg_pool3d_backward(grad, self, kernel_size, stride, padding, ceil_mode, count_include_pad,
    divisor_override)

- name: avg_pool3d_backward
  node: AvgPool3DBackwardBackward0
  grad_output: >
    avg_pool3d(grad, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  self: zeros_like(grad)

- name: _adaptive_avg_pool3d
  node: AdaptiveAvgPool3DBackward0
  self: _adaptive_avg_pool3d_backward(grad, self)

- name: _adaptive_avg_pool3d_backward
  node: AdaptiveAvgPool3DBackwardBackward0
  grad_output: _adaptive_avg_pool3d(grad, last_sizes(grad_output.sizes(), 3))
  self: zeros_like(grad)
