#include <ATen/ops/recurrent.h>
#include <torch/nn/utils/rnn.h>

namespace torch::nn::utils::rnn {

Tensor invert_permutation(const Tensor& permutation) {
  return permutation.defined() ? permutation.argsort() : Tensor();
}

PackedSequence::PackedSequence(Tensor data, Tensor batch_sizes, Tensor sorted_indices,
                               Tensor unsorted_indices)
    : data_(std::move(data)),
      batch_sizes_(std::move(batch_sizes)),
      sorted_indices_(std::move(sorted_indices)),
      unsorted_indices_(unsorted_indices.defined() ? std::move(unsorted_indices)
                                                   : invert_permutation(sorted_indices_)) {
  TORCH_CHECK(batch_sizes_.defined() && batch_sizes_.is_cpu(),
              "the batch sizes of a PackedSequence should be a tensor on the CPU");
}

PackedSequence PackedSequence::to(TensorOptions options) const {
  const Tensor data = data_.to(options);
  const auto follow = [&](const Tensor& indices) {
    return indices.defined() ? indices.to(data.device()) : indices;
  };
  return PackedSequence(data, batch_sizes_, follow(sorted_indices_), follow(unsorted_indices_));
}

PackedSequence PackedSequence::cpu() const { return to(kCPU); }
PackedSequence PackedSequence::cuda() const { return to(kCUDA); }
bool PackedSequence::is_cuda() const { return data_.is_cuda(); }

PackedSequence pack_padded_sequence(const Tensor& input, const Tensor& lengths, bool batch_first,
                                    bool enforce_sorted) {
  Tensor counts = lengths.to(kLong), batch = input, order;
  if (!enforce_sorted) {
    const int64_t dim = batch_first ? 0 : 1;
    TORCH_CHECK(counts.dim() == 1 && counts.numel() == input.size(dim), "lengths with sizes ",
                counts.sizes(), " do not suit ", input.size(dim), " sequences");
    std::tie(counts, order) = counts.sort(0, /*descending=*/true);
    order = order.to(input.device());
    batch = input.index_select(dim, order);
  }
  auto [data, batch_sizes] = at::_pack_padded_sequence(batch, counts, batch_first);
  return PackedSequence(std::move(data), std::move(batch_sizes), order);
}

PackedSequence pack_sequence(ArrayRef<Tensor> sequences, bool enforce_sorted) {
  std::vector<int64_t> lengths;
  for (const Tensor& sequence : sequences) lengths.push_back(sequence.size(0));
  return pack_padded_sequence(at::pad_sequence(sequences), torch::tensor(lengths), false,
                              enforce_sorted);
}

std::tuple<Tensor, Tensor> pad_packed_sequence(const PackedSequence& sequence, bool batch_first,
                                               double padding_value,
                                               std::optional<int64_t> total_length) {
  TORCH_CHECK(total_length.value_or(1) > 0, "`total_length` should be positive, not ",
              *total_length);
  const auto [padded, lengths] =
      at::_pad_packed_sequence(sequence.data(), sequence.batch_sizes(), batch_first, padding_value,
                               total_length.value_or(0));
  const Tensor& order = sequence.unsorted_indices();
  if (!order.defined()) return {padded, lengths};
  return {padded.index_select(batch_first ? 0 : 1, order), lengths.index_select(0, order.cpu())};
}

Tensor pad_sequence(ArrayRef<Tensor> sequences, bool batch_first, double padding_value,
                    std::string_view padding_side) {
  return at::pad_sequence(sequences, batch_first, padding_value, padding_side);
}

}  // namespace torch::nn::utils::rnn
