#include <ATen/native/cuda/Kernels.h>

namespace at::native::cuda {

void register_kernels(DeviceType type) {
  copy_stub.set_kernel(type, copy);
  pointwise_stub.set_kernel(type, pointwise);
  reduce_stub.set_kernel(type, reduce);
  moments_stub.set_kernel(type, moments);
  scan_stub.set_kernel(type, scan);
  order_stub.set_kernel(type, order);
  search_stub.set_kernel(type, search);
  add_offsets_stub.set_kernel(type, add_offsets);
  indexed_stub.set_kernel(type, indexed);
  histogram_stub.set_kernel(type, histogram);
  bags_stub.set_kernel(type, bags);
  bag_products_stub.set_kernel(type, bag_products);
  nonzero_stub.set_kernel(type, nonzero);
  softmax_stub.set_kernel(type, softmax);
  nll_forward_stub.set_kernel(type, nll_forward);
  nll_backward_stub.set_kernel(type, nll_backward);
  norm_stub.set_kernel(type, norm);
  norm_backward_stub.set_kernel(type, norm_backward);
  max_pool_stub.set_kernel(type, max_pool);
  max_pool_backward_stub.set_kernel(type, max_pool_backward);
  im2col_stub.set_kernel(type, im2col);
  col2im_stub.set_kernel(type, col2im);
  resample_stub.set_kernel(type, resample);
  resample_backward_stub.set_kernel(type, resample_backward);
  update_stub.set_kernel(type, update);
  unscale_stub.set_kernel(type, unscale);
  loss_scale_stub.set_kernel(type, loss_scale);
  draw_stub.set_kernel(type, draw);
}

}  // namespace at::native::cuda
