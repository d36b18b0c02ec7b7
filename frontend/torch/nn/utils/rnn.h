/// \file
/// Batches of sequences of different lengths, padded or packed.
///
/// Packed sequences lie step by step, longest first and with no padding, so a recurrent layer
/// never runs past the end of one.
#pragma once

#include <torch/types.h>

/// Batches of sequences.
namespace torch::nn::utils::rnn {

/// The permutation that undoes `permutation`; undefined if that is.
Tensor invert_permutation(const Tensor& permutation);

/// Packed sequences. Make one with pack_padded_sequence() or pack_sequence().
class PackedSequence {
 public:
  /// From its parts. `unsorted_indices` is worked out if it is left out.
  explicit PackedSequence(Tensor data, Tensor batch_sizes, Tensor sorted_indices = {},
                          Tensor unsorted_indices = {});

  /// The first element of each sequence, then the second of each that has one, and so on.
  const Tensor& data() const { return data_; }
  /// How many sequences reach each step. It is always on the CPU.
  const Tensor& batch_sizes() const { return batch_sizes_; }
  /// Where each sequence was in the caller's batch; undefined if they came sorted.
  const Tensor& sorted_indices() const { return sorted_indices_; }
  /// The inverse of that.
  const Tensor& unsorted_indices() const { return unsorted_indices_; }

  /// The same sequences in another dtype or on another device.
  PackedSequence to(TensorOptions options) const;
  /// The same sequences on the CPU.
  PackedSequence cpu() const;
  /// The same sequences on a CUDA device.
  PackedSequence cuda() const;
  /// Whether they are on one.
  bool is_cuda() const;

 private:
  Tensor data_;
  Tensor batch_sizes_;
  Tensor sorted_indices_;
  Tensor unsorted_indices_;
};

/// Packs a padded batch. With `enforce_sorted`, its `lengths` must never rise.
PackedSequence pack_padded_sequence(const Tensor& input, const Tensor& lengths,
                                    bool batch_first = false, bool enforce_sorted = true);
/// Packs a list of sequences.
PackedSequence pack_sequence(ArrayRef<Tensor> sequences, bool enforce_sorted = true);
/// The padded batch and the lengths, in the order that the sequences had before they were packed.
std::tuple<Tensor, Tensor> pad_packed_sequence(const PackedSequence& sequence,
                                               bool batch_first = false, double padding_value = 0.0,
                                               std::optional<int64_t> total_length = std::nullopt);
/// Stacks sequences, padding each to the longest on the "left" or the "right".
Tensor pad_sequence(ArrayRef<Tensor> sequences, bool batch_first = false, double padding_value = 0,
                    std::string_view padding_side = "right");

}  // namespace torch::nn::utils::rnn
