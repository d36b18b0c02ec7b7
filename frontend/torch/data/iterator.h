/// \file
/// What a `for` loop over a loader holds.
#pragma once

#include <c10/util/Exception.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

namespace torch::data {

/// One pass over batches. Copies share their place, and a batch is fetched when first looked at.
template <class Batch>
class Iterator {
 public:
  /// \name What the standard algorithms ask
  /// @{
  using iterator_category = std::input_iterator_tag;
  using value_type = Batch;
  using reference = Batch&;
  using pointer = Batch*;
  using difference_type = std::ptrdiff_t;
  /// @}

  /// The end of any pass.
  Iterator() = default;
  /// Over what `source` gives until it gives nothing. It is destroyed with the last copy.
  explicit Iterator(std::function<std::optional<Batch>()> source)
      : pass_(new Pass{std::move(source), std::nullopt, true}) {}

  /// The current batch.
  Batch& operator*() const {
    TORCH_CHECK(!at_end(), "DataLoader: the iterator is past the last batch");
    return *pass_->batch;
  }
  /// The current batch's members.
  Batch* operator->() const { return &**this; }
  /// Fetches the next batch. If that throws, the loop may go on with the one after.
  Iterator& operator++() {
    if (!pass_ || !pass_->failed) operator*();
    pass_->fetch();
    return *this;
  }
  /// Whether both are of one pass, or both at the end.
  bool operator==(const Iterator& other) const {
    return pass_ == other.pass_ || (at_end() && other.at_end());
  }

 private:
  struct Pass {
    void fetch() {
      batch.reset();
      is_due = failed = true;
      if (auto next = source()) batch.emplace(*std::move(next));
      is_due = failed = false;
    }

    std::function<std::optional<Batch>()> source;
    std::optional<Batch> batch;
    bool is_due;
    bool failed = false;
  };

  bool at_end() const {
    if (pass_ && pass_->is_due) pass_->fetch();
    return !pass_ || !pass_->batch;
  }

  std::shared_ptr<Pass> pass_;
};

}  // namespace torch::data
