# The derivatives of ATen/native/convolution. ../README.md explains the fields.

- name: convolution
  input, weight, bias: >
    convolution_backward(grad, input, weight, std::nullopt, stride, padding, dilation, transposed,
    output_padding, groups, wanted)

- name: convolution_backward
  outputs: result0, result1, result2
  grad_output, input, weight: >
    convolution_second_gradients(grads, grad_output, input, weight, {stride, padding, dilation,
    transposed, output_padding, groups}, wanted)

- name: im2col
  node: Im2ColBackward0
  self: col2im(grad, last_sizes(self.sizes(), 2), kernel_size, dilation, padding, stride)

- name: col2im
  node: Col2ImBackward0
  self: im2col(grad, kernel_size, dilation, padding, stride)
