/// \file
/// The Transformer of Vaswani and others, "Attention Is All You Need", and its two stacks.
#pragma once

#include <torch/nn/modules/container/modulelist.h>
#include <torch/nn/modules/transformerlayer.h>

namespace torch::nn {

/// The settings of a TransformerEncoder.
struct TransformerEncoderOptions {
  /// With this many clones of a layer.
  TransformerEncoderOptions(TransformerEncoderLayer encoder_layer, int64_t num_layers);
  /// With this many clones of a new layer.
  TransformerEncoderOptions(const TransformerEncoderLayerOptions& layer_options,
                            int64_t num_layers);

  /// The layer that is cloned.
  TORCH_ARG(TransformerEncoderLayer, encoder_layer);
  /// How many clones are made.
  TORCH_ARG(int64_t, num_layers);
  /// A module to clone and apply last, if any.
  TORCH_ARG(AnyModule, norm);
};

/// A stack of encoder layers, which all start with the same weights.
struct TransformerEncoderImpl : Cloneable<TransformerEncoderImpl> {
  /// With this many clones of a layer.
  TransformerEncoderImpl(TransformerEncoderLayer encoder_layer, int64_t num_layers);
  /// With these settings.
  explicit TransformerEncoderImpl(TransformerEncoderOptions settings);

  void reset() override;
  /// Gives each layer first values of its own, and clones the norm again.
  void reset_parameters();
  /// Applies each layer, and then the norm.
  Tensor forward(const Tensor& src, const Tensor& src_mask = {},
                 const Tensor& src_key_padding_mask = {});

  TransformerEncoderOptions options;  ///< Its settings.
  ModuleList layers = nullptr;        ///< The clones.
  AnyModule norm;                     ///< Empty if there is none.

 protected:
  ForwardDefaults forward_defaults() const override;
};
using TransformerEncoder = ModuleHolder<TransformerEncoderImpl>;  ///< Its holder.

/// The settings of a TransformerDecoder.
struct TransformerDecoderOptions {
  /// With this many clones of a layer.
  TransformerDecoderOptions(TransformerDecoderLayer decoder_layer, int64_t num_layers);
  /// With this many clones of a new layer.
  TransformerDecoderOptions(const TransformerDecoderLayerOptions& layer_options,
                            int64_t num_layers);

  /// The layer that is cloned.
  TORCH_ARG(TransformerDecoderLayer, decoder_layer);
  /// How many clones are made.
  TORCH_ARG(int64_t, num_layers);
  /// A module to clone and apply last, if any.
  TORCH_ARG(AnyModule, norm);
};

/// A stack of decoder layers, which all start with the same weights.
struct TransformerDecoderImpl : Cloneable<TransformerDecoderImpl> {
  /// With this many clones of a layer.
  TransformerDecoderImpl(TransformerDecoderLayer decoder_layer, int64_t num_layers);
  /// With these settings.
  explicit TransformerDecoderImpl(TransformerDecoderOptions settings);

  void reset() override;
  /// Gives each layer first values of its own, and clones the norm again.
  void reset_parameters();
  /// Applies each layer, and then the norm.
  Tensor forward(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask = {},
                 const Tensor& memory_mask = {}, const Tensor& tgt_key_padding_mask = {},
                 const Tensor& memory_key_padding_mask = {});

  TransformerDecoderOptions options;  ///< Its settings.
  ModuleList layers = nullptr;        ///< The clones.
  AnyModule norm;                     ///< Empty if there is none.

 protected:
  ForwardDefaults forward_defaults() const override;
};
using TransformerDecoder = ModuleHolder<TransformerDecoderImpl>;  ///< Its holder.

/// The settings of a Transformer.
struct TransformerOptions {
  /// With these sizes.
  TransformerOptions(int64_t d_model = 512, int64_t nhead = 8, int64_t num_encoder_layers = 6,
                     int64_t num_decoder_layers = 6);

  /// \name As in TransformerEncoderLayerOptions
  /// @{
  TORCH_ARG(int64_t, d_model);
  TORCH_ARG(int64_t, nhead);
  TORCH_ARG(int64_t, dim_feedforward) = 2048;
  TORCH_ARG(double, dropout) = 0.1;
  TORCH_ARG(activation_t, activation);
  /// @}

  /// How many layers the encoder has.
  TORCH_ARG(int64_t, num_encoder_layers);
  /// How many layers the decoder has.
  TORCH_ARG(int64_t, num_decoder_layers);
  /// A module to clone and use as the encoder, if any.
  TORCH_ARG(AnyModule, custom_encoder);
  /// A module to clone and use as the decoder, if any.
  TORCH_ARG(AnyModule, custom_decoder);
};

/// An encoder of one sequence, and a decoder of another that attends to its result.
struct TransformerImpl : Cloneable<TransformerImpl> {
  /// With these settings.
  explicit TransformerImpl(TransformerOptions settings);

  void reset() override;
  /// Draws every matrix with init::xavier_uniform_().
  void reset_parameters();
  /// Encodes `src`, and decodes `tgt`.
  Tensor forward(const Tensor& src, const Tensor& tgt, const Tensor& src_mask = {},
                 const Tensor& tgt_mask = {}, const Tensor& memory_mask = {},
                 const Tensor& src_key_padding_mask = {}, const Tensor& tgt_key_padding_mask = {},
                 const Tensor& memory_key_padding_mask = {});
  /// The mask that keeps each of `size` positions from attending to later ones.
  static Tensor generate_square_subsequent_mask(int64_t size);

  TransformerOptions options;  ///< Its settings.
  AnyModule encoder;           ///< A TransformerEncoder, unless the options give another.
  AnyModule decoder;           ///< A TransformerDecoder, unless the options give another.

 protected:
  ForwardDefaults forward_defaults() const override;
};
using Transformer = ModuleHolder<TransformerImpl>;  ///< Its holder.

}  // namespace torch::nn
