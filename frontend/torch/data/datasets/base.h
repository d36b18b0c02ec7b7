/// \file
/// The bases of data sets, and `map`, which puts a transform behind one.
///
/// To a loader, a data set is something that answers a *request* with a *batch*. The usual request
/// is a list of indices, and the usual batch is a vector of items, which a last transform stacks:
///
///     auto batches = MyImages().map(Normalize<>(0.5, 0.5)).map(Stack<>());
#pragma once

#include <torch/data/detail/gather.h>
#include <torch/data/example.h>

#include <optional>
#include <type_traits>
#include <vector>

namespace torch::data {
namespace detail {
template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;
}  // namespace detail

/// The data sets themselves.
namespace datasets {

template <class SourceDataset, class AppliedTransform>
class MapDataset;

/// Gives whole batches. Derive `Self` from this, and define get_batch() and size().
template <class Self, class Batch = std::vector<Example<>>, class BatchRequest = ArrayRef<size_t>>
class BatchDataset {
 public:
  using SelfType = Self;                  ///< The class that derives from this.
  using BatchType = Batch;                ///< What get_batch() returns.
  using BatchRequestType = BatchRequest;  ///< What it takes.
  /// Whether it needs no sampler, and marks its own end with an empty optional.
  static constexpr bool is_stateful = data::detail::kIsOptional<Batch>;

  virtual ~BatchDataset() = default;
  /// The batch that `request` asks for.
  virtual Batch get_batch(BatchRequest request) = 0;
  /// How many items there are, if that is known.
  virtual std::optional<size_t> size() const = 0;

  /// A copy of this data set, whose batches pass through `transform`.
  template <class Transform>
  MapDataset<Self, Transform> map(Transform transform) & {
    return {static_cast<Self&>(*this), std::move(transform)};
  }
  /// The same, moving this data set.
  template <class Transform>
  MapDataset<Self, Transform> map(Transform transform) && {
    return {static_cast<Self&&>(*this), std::move(transform)};
  }
};

/// Gives items in any order. Derive `Self` from this, and define get() and size().
template <class Self, class SingleExample = Example<>>
class Dataset : public BatchDataset<Self, std::vector<SingleExample>> {
 public:
  using ExampleType = SingleExample;  ///< What get() returns.

  /// The item at `index`.
  virtual ExampleType get(size_t index) = 0;
  /// The items at `indices`.
  std::vector<ExampleType> get_batch(ArrayRef<size_t> indices) override {
    std::vector<ExampleType> items;
    items.reserve(indices.size());
    for (const size_t index : indices) items.push_back(get(index));
    return items;
  }
};

/// A data set that is asked only for so many more items. It goes with samplers::StreamSampler.
template <class Self, class Batch = std::vector<Example<>>>
using StreamDataset = BatchDataset<Self, Batch, size_t>;

}  // namespace datasets

namespace detail {
template <class Source, class Transform>
using MappedBatch =
    std::conditional_t<Source::is_stateful, std::optional<typename Transform::OutputBatchType>,
                       typename Transform::OutputBatchType>;
}  // namespace detail

namespace datasets {

/// A data set and a transform, which is applied to each batch as it is read.
template <class SourceDataset, class AppliedTransform>
class MapDataset : public BatchDataset<MapDataset<SourceDataset, AppliedTransform>,
                                       data::detail::MappedBatch<SourceDataset, AppliedTransform>,
                                       typename SourceDataset::BatchRequestType> {
 public:
  using DatasetType = SourceDataset;                                  ///< What is read.
  using TransformType = AppliedTransform;                             ///< What is applied.
  using BatchRequestType = typename SourceDataset::BatchRequestType;  ///< The source's.
  /// The transform's result; optional if the source is stateful.
  using OutputBatchType = data::detail::MappedBatch<SourceDataset, AppliedTransform>;

  /// Owns both.
  MapDataset(SourceDataset dataset, AppliedTransform transform)
      : source_(std::move(dataset)), step_(std::move(transform)) {}

  /// The source's batch, transformed.
  // [map]
  OutputBatchType get_batch(BatchRequestType request) override {
    if constexpr (data::detail::kStacks<AppliedTransform> &&
                  data::detail::Gatherable<SourceDataset>) {
      // See Note [Stacking by gathering].
      if (auto batch = data::detail::Gather<SourceDataset>::batch(source_, request)) return *batch;
    }
    auto batch = source_.get_batch(std::move(request));
    if constexpr (SourceDataset::is_stateful) {
      if (!batch) return std::nullopt;
      return step_.apply_batch(*std::move(batch));
    } else {
      return step_.apply_batch(std::move(batch));
    }
  }
  // [map]
  std::optional<size_t> size() const override { return source_.size(); }
  /// Starts a stateful source again.
  void reset() { source_.reset(); }
  /// The source.
  const SourceDataset& dataset() const noexcept { return source_; }
  /// The transform.
  const AppliedTransform& transform() const noexcept { return step_; }

 private:
  SourceDataset source_;
  AppliedTransform step_;
};

/// The same as `dataset.map(transform)`.
template <class Source, class Transform>
MapDataset<Source, Transform> map(Source dataset, Transform transform) {
  return {std::move(dataset), std::move(transform)};
}

}  // namespace datasets

using datasets::BatchDataset;
using datasets::Dataset;

}  // namespace torch::data
