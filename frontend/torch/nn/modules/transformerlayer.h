/// \file
/// The layers of a Transformer. Each adds attention, and then a small network, to its input, and
/// normalises after each addition. attention.h describes the sequences and the masks.
#pragma once

#include <torch/nn/modules/attention.h>
#include <torch/nn/modules/dropout.h>
#include <torch/nn/modules/normalization.h>

namespace torch::nn {

/// The activation of a layer's small network.
using activation_t =
    std::variant<enumtype::kReLU, enumtype::kGELU, std::function<Tensor(const Tensor&)>>;

/// The settings of a TransformerEncoderLayer.
struct TransformerEncoderLayerOptions {
  /// With these sizes.
  TransformerEncoderLayerOptions(int64_t d_model, int64_t nhead);

  /// How many features the sequences have.
  TORCH_ARG(int64_t, d_model);
  /// How many heads of attention there are.
  TORCH_ARG(int64_t, nhead);
  /// How wide the small network is.
  TORCH_ARG(int64_t, dim_feedforward) = 2048;
  /// The probability of every dropout.
  TORCH_ARG(double, dropout) = 0.1;
  /// The activation; kReLU by default.
  TORCH_ARG(activation_t, activation);
};

/// The settings of a TransformerDecoderLayer.
using TransformerDecoderLayerOptions = TransformerEncoderLayerOptions;

namespace impl {

/// The defaults of a `forward` whose arguments from `first` to before `end` are masks.
Module::ForwardDefaults no_masks(unsigned first, unsigned end);

/// What both kinds of layer have.
class TransformerLayer : public Resettable {
 public:
  TransformerEncoderLayerOptions options;  ///< Its settings.
  MultiheadAttention self_attn = nullptr;  ///< The attention of the sequence to itself.
  Linear linear1 = nullptr;                ///< The first half of the small network.
  Dropout dropout = nullptr;               ///< The dropout inside it.
  Linear linear2 = nullptr;                ///< Its second half.
  LayerNorm norm1 = nullptr;               ///< Follows the first addition.
  LayerNorm norm2 = nullptr;               ///< Follows the second.
  Dropout dropout1 = nullptr;              ///< Comes before the first addition.
  Dropout dropout2 = nullptr;              ///< Comes before the second.

 protected:
  explicit TransformerLayer(TransformerEncoderLayerOptions settings);

  MultiheadAttention add_attention(const char* name);
  LayerNorm add_norm(const char* name);
  Dropout add_dropout(const char* name);
  void add_network();
  Tensor feed_forward(const Tensor& input);
};

}  // namespace impl

/// A layer in which a sequence attends to itself.
struct TransformerEncoderLayerImpl
    : Cloneable<TransformerEncoderLayerImpl, impl::TransformerLayer> {
  /// With the usual settings.
  TransformerEncoderLayerImpl(int64_t d_model, int64_t nhead);
  /// With these settings.
  explicit TransformerEncoderLayerImpl(TransformerEncoderLayerOptions settings);

  void reset() override;
  /// Gives its parts their first values again.
  void reset_parameters();
  /// Applies it.
  Tensor forward(const Tensor& src, const Tensor& src_mask = {},
                 const Tensor& src_key_padding_mask = {});

 protected:
  ForwardDefaults forward_defaults() const override;
};
using TransformerEncoderLayer = ModuleHolder<TransformerEncoderLayerImpl>;  ///< Its holder.

/// A layer in which a sequence attends to itself, and then to an encoder's result.
struct TransformerDecoderLayerImpl
    : Cloneable<TransformerDecoderLayerImpl, impl::TransformerLayer> {
  /// With the usual settings.
  TransformerDecoderLayerImpl(int64_t d_model, int64_t nhead);
  /// With these settings.
  explicit TransformerDecoderLayerImpl(TransformerDecoderLayerOptions settings);

  void reset() override;
  /// Gives its parts their first values again.
  void reset_parameters();
  /// Applies it. `memory` is the encoder's result.
  Tensor forward(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask = {},
                 const Tensor& memory_mask = {}, const Tensor& tgt_key_padding_mask = {},
                 const Tensor& memory_key_padding_mask = {});

  MultiheadAttention multihead_attn = nullptr;  ///< The attention to the encoder's result.
  LayerNorm norm3 = nullptr;                    ///< Follows the third addition.
  Dropout dropout3 = nullptr;                   ///< Comes before it.

 protected:
  ForwardDefaults forward_defaults() const override;
};
using TransformerDecoderLayer = ModuleHolder<TransformerDecoderLayerImpl>;  ///< Its holder.

}  // namespace torch::nn
