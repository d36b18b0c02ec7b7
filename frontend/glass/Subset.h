/// \file
/// Parts of a data set, which Python's `torch.utils.data` has and libtorch lacks.
///
///     auto parts = glass::random_split(MNIST(folder), {55000, 5000});
///     auto loader = make_data_loader(parts[0].map(Stack<>()), 64);
#pragma once

#include <torch/data/datasets/base.h>

namespace glass {

/// The items of a `Source` at some indices. It holds a copy of the source.
template <class Source>
class Subset : public torch::data::Dataset<Subset<Source>, typename Source::BatchType::value_type> {
  using Item = typename Source::BatchType::value_type;

 public:
  /// Item `i` is the source's item `indices[i]`.
  Subset(Source source, std::vector<size_t> indices)
      : source_(std::move(source)), indices_(std::move(indices)) {}

  /// One item.
  Item get(size_t index) override { return std::move(get_batch(index).at(0)); }
  /// Several, asked of the source at once.
  std::vector<Item> get_batch(c10::ArrayRef<size_t> indices) override {
    return source_.get_batch(in_source(indices));
  }
  /// How many indices there are.
  std::optional<size_t> size() const override { return indices_.size(); }
  /// The source.
  const Source& dataset() const { return source_; }
  /// Which of its items are in the subset.
  const std::vector<size_t>& indices() const { return indices_; }

 private:
  friend struct torch::data::detail::Gather<Subset>;

  std::vector<size_t> in_source(c10::ArrayRef<size_t> places) const {
    std::vector<size_t> found(places.begin(), places.end());
    for (size_t& index : found) {
      TORCH_CHECK_INDEX(index < indices_.size(), "Subset: there is no item ", index, " among ",
                        indices_.size());
      index = indices_[index];
    }
    return found;
  }

  Source source_;
  std::vector<size_t> indices_;
};

namespace impl {
std::vector<std::vector<size_t>> split_indices(std::optional<size_t> size,
                                               c10::ArrayRef<size_t> lengths,
                                               std::optional<at::Generator> generator);
}  // namespace impl

/// Deals the items at random into parts of these lengths. A seed gives the parts that Python's
/// does.
template <class Source>
std::vector<Subset<Source>> random_split(const Source& source, c10::ArrayRef<size_t> lengths,
                                         std::optional<at::Generator> generator = {}) {
  std::vector<Subset<Source>> parts;
  for (auto& indices : impl::split_indices(source.size(), lengths, std::move(generator)))
    parts.emplace_back(source, std::move(indices));
  return parts;
}

}  // namespace glass

namespace torch::data::detail {
template <Gatherable Source>
struct Gather<glass::Subset<Source>> {
  static auto batch(const glass::Subset<Source>& set, ArrayRef<size_t> indices) {
    return Gather<Source>::batch(set.dataset(), set.in_source(indices));
  }
};
}  // namespace torch::data::detail
