#include <ATen/native/cuda/Kernels.h>

namespace at::native::cuda {

void register_kernels(DeviceType type) {
  copy_stub.set_kernel(type, copy);
  pointwise_stub.set_kernel(type, pointwise);
  reduce_stub.set_kernel(type, reduce);
  vector_norm_stub.set_kernel(type, vector_norm);
  logsumexp_stub.set_kernel(type, logsumexp);
  moments_stub.set_kernel(type, moments);
  scan_stub.set_kernel(type, scan);
  order_stub.set_kernel(type, order);
  search_stub.set_kernel(type, search);
  indexed_stub.set_kernel(type, pick);
  join_stub.set_kernel(type, join);
  range_stub.set_kernel(type, range);
  sample_stub.set_kernel(type, sample);
  triangle_stub.set_kernel(type, triangle);
  check_stub.set_kernel(type, check);
  histogram_stub.set_kernel(type, histogram);
  bags_stub.set_kernel(type, bags);
  bag_products_stub.set_kernel(type, bag_products);
  nonzero_stub.set_kernel(type, nonzero);
  softmax_stub.set_kernel(type, softmax);
  nll_forward_stub.set_kernel(type, nll_forward);
  nll_backward_stub.set_kernel(type, nll_backward);
  element_loss_stub.set_kernel(type, element_loss);
  element_loss_backward_stub.set_kernel(type, element_loss_backward);
  margin_loss_stub.set_kernel(type, margin_loss);
  margin_loss_backward_stub.set_kernel(type, margin_loss_backward);
  ctc_stub.set_kernel(type, ctc);
  ctc_backward_stub.set_kernel(type, ctc_backward);
  norm_stub.set_kernel(type, norm);
  norm_backward_stub.set_kernel(type, norm_backward);
  convolution_stub.set_kernel(type, convolve_directly);
  max_pool_stub.set_kernel(type, max_pool);
  max_pool_backward_stub.set_kernel(type, max_pool_backward);
  im2col_stub.set_kernel(type, im2col);
  col2im_stub.set_kernel(type, col2im);
  grid_sample_stub.set_kernel(type, grid_sample);
  resample_stub.set_kernel(type, resample);
  resample_backward_stub.set_kernel(type, resample_backward);
  integer_gemm_stub.set_kernel(type, integer_gemm);
  copy_list_stub.set_kernel(type, copy_list);
  pointwise_list_stub.set_kernel(type, pointwise_list);
  norms_stub.set_kernel(type, norms);
  update_stub.set_kernel(type, update);
  unscale_stub.set_kernel(type, unscale);
  loss_scale_stub.set_kernel(type, loss_scale);
  draw_stub.set_kernel(type, draw);
}

}  // namespace at::native::cuda
