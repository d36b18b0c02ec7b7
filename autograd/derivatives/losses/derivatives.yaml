# The derivatives of ATen/native/losses. ../README.md explains the fields.

# Neural networks

- name: nll_loss_forward
  node: NllLossBackward0
  outputs: output
  self: nll_loss_backward(grad, self, target, weight, reduction, ignore_index, total_weight)

- name: nll_loss_backward
  grad_output: nll_loss(grad, target, weight, reduction, ignore_index)
  self: zeros_like(grad)

# Losses

- name: nll_loss2d_forward
  node: NllLoss2DBackward0
  outputs: output
  self: nll_loss2d_backward(grad, self, target, weight, reduction, ignore_index, total_weight)

- name: mse_loss
  self: mse_loss_backward(grad, self, target, reduction)
  target: mse_loss_backward(grad, target, self, reduction)

- name: mse_loss_backward
  grad_output: loss_gradient(grad, (self - target) * 2, {}, reduction)
  self: loss_gradient(grad_output, grad * 2, {}, reduction)
  target: loss_gradient(grad_output, grad * -2, {}, reduction)

- name: smooth_l1_loss
  self: smooth_l1_loss_backward(grad, self, target, reduction, beta)
  target: smooth_l1_loss_backward(grad, target, self, reduction, beta)

- name: huber_loss
  self: huber_loss_backward(grad, self, target, reduction, delta)
  target: huber_loss_backward(grad, target, self, reduction, delta)

- name: binary_cross_entropy
  self: binary_cross_entropy_backward(grad, self, target, weight, reduction)
  target: loss_gradient(grad, log1p(-self) - log(self), weight, reduction)

- name: binary_cross_entropy_with_logits
  self: loss_gradient(grad, slope_in_logits(self, target, pos_weight), weight, reduction)
  target: loss_gradient(grad, slope_in_targets(self, pos_weight), weight, reduction)
