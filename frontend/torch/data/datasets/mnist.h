/// \file
/// MNIST, and data sets such as Fashion-MNIST that come in the same four files.
#pragma once

#include <torch/data/datasets/base.h>

#include <string>

namespace torch::data::datasets {

/// Grey images and their classes, read whole into memory.
class MNIST : public Dataset<MNIST> {
 public:
  /// Which pair of files to read.
  enum class Mode : uint8_t {
    kTrain,  ///< `train-images-idx3-ubyte` and `train-labels-idx1-ubyte`.
    kTest,   ///< `t10k-images-idx3-ubyte` and `t10k-labels-idx1-ubyte`.
  };

  /// Reads the files in the folder `root`. They may be gzipped, with or without a `.gz` ending.
  explicit MNIST(const std::string& root, Mode mode = Mode::kTrain);

  Example<> get(size_t index) override;
  std::optional<size_t> size() const override { return images_.size(0); }
  /// Whether it is the training set.
  bool is_train() const { return mode_ == Mode::kTrain; }
  /// All the images: Float from 0 to 1, with sizes [count, 1, rows, columns].
  const Tensor& images() const { return images_; }
  /// All the classes, as Long.
  const Tensor& targets() const { return targets_; }

 private:
  Mode mode_;
  Tensor images_;
  Tensor targets_;
};

}  // namespace torch::data::datasets

namespace torch::data::detail {
template <>
struct Gather<datasets::MNIST> {
  static std::optional<Example<>> batch(const datasets::MNIST& set, ArrayRef<size_t> indices);
};
}  // namespace torch::data::detail
