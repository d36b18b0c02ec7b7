/// \file
/// Transforms made of a function.
#pragma once

#include <torch/data/transforms/base.h>

#include <functional>

namespace torch::data::transforms {

/// Calls a function on each batch.
template <class Input, class Output = Input>
class BatchLambda : public BatchTransform<Input, Output> {
 public:
  using FunctionType = std::function<Output(Input)>;  ///< What it holds.

  /// Keeps `body`.
  explicit BatchLambda(FunctionType body) : body_(std::move(body)) {}
  /// Calls it.
  Output apply_batch(Input batch) override { return body_(std::move(batch)); }

 private:
  FunctionType body_;
};

/// Calls a function on each item.
template <class Input, class Output = Input>
class Lambda : public Transform<Input, Output> {
 public:
  using FunctionType = std::function<Output(Input)>;  ///< What it holds.

  /// Keeps `body`.
  explicit Lambda(FunctionType body) : body_(std::move(body)) {}
  /// Calls it.
  Output apply(Input item) override { return body_(std::move(item)); }

 private:
  FunctionType body_;
};

/// Joins a batch's items with a function, as Python's `collate_fn` does.
template <class T, class Batch = std::vector<T>>
using Collate = BatchLambda<Batch, T>;

}  // namespace torch::data::transforms
