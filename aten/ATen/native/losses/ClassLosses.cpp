// The losses over classes, which lie in dimension 1 of the scores, or in the only one.
//
// These are composites. Cross entropy is log_softmax and then NllLoss.cpp's kernel, if the targets
// are classes, and a weighted sum if they are probabilities. They stay in the dtype of the scores,
// so a mean is never taken by way of a sum that could overflow Half.
//
// In PyTorch: ATen/native/LossNLL.cpp.
#include <ATen/native/losses/Losses.h>
#include <ATen/ops/losses.h>
#include <ATen/ops/losses_native.h>
#include <ATen/ops/softmax.h>
#include <ATen/ops/views.h>

namespace at::native {
namespace {

using Optional = std::optional<Tensor>;

int64_t class_dim(const Tensor& scores) { return scores.dim() == 1 ? 0 : 1; }

// `tensor`, with each class multiplied by its weight.
Tensor by_class(const Tensor& tensor, const Optional& weight) {
  if (!weight || !weight->defined()) return tensor;
  DimVector sizes(tensor.dim(), 1);
  sizes[class_dim(tensor)] = tensor.size(class_dim(tensor));
  check_sizes(*weight, sizes[class_dim(tensor)], "weight");
  return tensor * weight->view(sizes);
}

Tensor against_probabilities(const Tensor& log_p, const Tensor& target, const Optional& weight,
                             int64_t reduction, double smoothing) {
  const int64_t classes = log_p.size(class_dim(log_p));
  const Tensor wanted =
      smoothing > 0 ? target * (1 - smoothing) + smoothing / static_cast<double>(classes) : target;
  const Tensor terms = by_class(log_p * wanted, weight);
  if (reduction == Reduction::None) return -terms.sum(class_dim(log_p));
  if (reduction == Reduction::Sum) return -terms.sum();
  if (isReducedFloatingType(terms.scalar_type())) return -terms.sum(class_dim(log_p)).mean();
  return -terms.sum() / (classes == 0 ? 0 : log_p.numel() / classes);
}

// The mean of the losses against every class, reduced as nll_loss reduces.
Tensor against_all_classes(const Tensor& log_p, const Tensor& target, const Optional& weight,
                           int64_t reduction, int64_t ignore_index) {
  const Tensor classes = as_dtype(log_p.dim() == 1 ? target.reshape({}) : target, kLong);
  const Tensor ignored = classes == ignore_index;
  const Tensor losses = (-by_class(log_p, weight).mean(class_dim(log_p))).masked_fill(ignored, 0);
  if (reduction != Reduction::Mean) return reduced_loss(losses, reduction);
  const Tensor weights = is_given(weight)
                             ? weight->index_select(0, classes.masked_fill(ignored, 0).flatten())
                             : log_p.new_ones({ignored.numel()});
  return losses.mean() / weights.masked_fill(ignored.flatten(), 0).mean();
}

}  // namespace

Tensor cross_entropy_loss(const Tensor& self, const Tensor& target, const Optional& weight,
                          int64_t reduction, int64_t ignore_index, double label_smoothing) {
  TORCH_CHECK(self.dim() > 0, "the scores have no dimension of classes");
  TORCH_CHECK(label_smoothing <= 1, "`label_smoothing` should be from 0 to 1, not ",
              label_smoothing);
  check_reduction(reduction);
  const Tensor log_p = at::log_softmax(self, class_dim(self));

  if (target.sizes() == self.sizes()) {
    TORCH_CHECK(target.is_floating_point(), "targets with the sizes of the scores, ", self.sizes(),
                ", are probabilities, and should be real, not ", target.scalar_type());
    TORCH_CHECK(ignore_index < 0, "`ignore_index` means nothing when targets are probabilities");
    return against_probabilities(log_p, target, weight, reduction, label_smoothing);
  }
  Tensor loss = at::nll_loss_nd(log_p, target, weight, reduction, ignore_index);
  if (label_smoothing <= 0) return loss;

  // Smoothing spreads a share of each target evenly over all the classes.
  const Tensor spread = against_all_classes(log_p, target, weight, reduction, ignore_index);
  return loss * (1 - label_smoothing) + spread * label_smoothing;
}

Tensor nll_loss_nd(const Tensor& self, const Tensor& target, const Optional& weight,
                   int64_t reduction, int64_t ignore_index) {
  TORCH_CHECK_VALUE(self.dim() > 0, "the scores have no dimension of classes");
  TORCH_CHECK_VALUE(self.dim() == 1 || (target.dim() > 0 && target.size(0) == self.size(0)),
                    "scores with sizes ", self.sizes(), " and targets with sizes ", target.sizes(),
                    " are not of one batch");
  check_is_constant(weight, "weight");
  if (self.dim() <= 2) return at::nll_loss(self, target, weight, reduction, ignore_index);
  if (self.dim() == 4) return at::nll_loss2d(self, target, weight, reduction, ignore_index);

  // Any other rank is made into images of one row.
  check_one_target_each(self, target);
  const int64_t length = product_of(self.sizes().slice(2));
  const Tensor loss =
      at::nll_loss2d(self.reshape({self.size(0), self.size(1), 1, length}),
                     target.reshape({self.size(0), 1, length}), weight, reduction, ignore_index);
  return reduction == Reduction::None ? loss.view(target.sizes()) : loss;
}

}  // namespace at::native
