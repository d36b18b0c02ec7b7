/// \file
/// Transforms that change an item's input and leave its target alone.
#pragma once

#include <torch/data/datasets/base.h>
#include <torch/data/transforms/lambda.h>

namespace torch::data {
namespace detail {
/// Floats with sizes [channels, 1, 1].
Tensor per_channel(ArrayRef<double> values);
}  // namespace detail

namespace transforms {

/// Define `operator()`.
template <class Target = Tensor>
class TensorTransform : public Transform<Example<Tensor, Target>, Example<Tensor, Target>> {
 public:
  using E = Example<Tensor, Target>;  ///< An item.

  /// The changed input.
  virtual Tensor operator()(Tensor input) = 0;
  /// Replaces the item's input.
  E apply(E item) override {
    item.data = operator()(std::move(item.data));
    return item;
  }
};

/// Calls a function on each input.
template <class Target = Tensor>
class TensorLambda : public TensorTransform<Target> {
 public:
  using FunctionType = std::function<Tensor(Tensor)>;  ///< What it holds.

  /// Keeps `body`.
  explicit TensorLambda(FunctionType body) : body_(std::move(body)) {}
  /// Calls it.
  Tensor operator()(Tensor input) override { return body_(std::move(input)); }

 private:
  FunctionType body_;
};

/// `(input - mean) / stddev`, for images with sizes [channels, height, width].
template <class Target = Tensor>
struct Normalize : TensorTransform<Target> {
  /// Each is one number, or one for each channel.
  Normalize(ArrayRef<double> means, ArrayRef<double> stddevs)
      : mean(data::detail::per_channel(means)), stddev(data::detail::per_channel(stddevs)) {}
  /// Works it out.
  Tensor operator()(Tensor input) override { return (input - mean) / stddev; }

  Tensor mean;    ///< What is subtracted.
  Tensor stddev;  ///< What the difference is divided by.
};

}  // namespace transforms

namespace detail {

// Normalizing a stack of images is stacking normalized images.
template <Gatherable Source, class Target>
struct Gather<datasets::MapDataset<Source, transforms::Normalize<Target>>> {
  static std::optional<Example<Tensor, Target>> batch(
      const datasets::MapDataset<Source, transforms::Normalize<Target>>& set,
      ArrayRef<size_t> indices) {
    auto whole = Gather<Source>::batch(set.dataset(), indices);
    transforms::Normalize<Target> step = set.transform();
    for (const Tensor& number : {step.mean, step.stddev}) {
      if (!whole || number.requires_grad() || number.dim() >= whole->data.dim()) return {};
    }
    return step.apply(*std::move(whole));
  }
};

}  // namespace detail
}  // namespace torch::data
