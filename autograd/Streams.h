/// \file
/// Runs each backward node on the stream of its forward call, with the waits that this needs.
///
/// Note [Streams in backward]
/// A node reads what its forward call saved, so the forward call's stream is the one on which that
/// is safe without a wait. Whatever ran side by side in forward then does so in backward too. Where
/// a gradient goes from one stream to another, the consumer waits for the producer, and the
/// allocator is told. At the end the caller's streams wait for all the others, so that to the
/// caller, `backward()` is like any operator on its current stream. See \ref book_streams.
///
/// In PyTorch: torch/csrc/autograd/input_buffer.cpp and engine.cpp.
#pragma once

#include <autograd/Node.h>

namespace torch::autograd::impl {

/// Makes the streams of a node current for as long as it lives. On the CPU it does nothing.
class OnStreamsOf {
 public:
  explicit OnStreamsOf(const Node& node) {
    for (uint32_t i = 0; i < node.num_inputs(); ++i) {
      if (C10_UNLIKELY(node.input_metadata(i).device.is_accelerator()))
        enter(node.input_metadata(i));
    }
  }
  OnStreamsOf(const OnStreamsOf&) = delete;
  OnStreamsOf& operator=(const OnStreamsOf&) = delete;
  ~OnStreamsOf() {
    if (C10_UNLIKELY(!displaced_.empty())) leave();
  }

 private:
  void enter(const InputMetadata& input);
  void leave();

  std::vector<c10::Stream> displaced_;
};

/// The streams of one backward pass.
class PassStreams {
 public:
  PassStreams() = default;
  PassStreams(const PassStreams&) = delete;
  PassStreams& operator=(const PassStreams&) = delete;

  /// Readies `gradient`, which was made on its device's current stream, for use by `consumer`.
  void hand_over(const Variable& gradient, const Node& consumer);
  /// Whether a gradient has changed streams. One with no other owner may then still be being read.
  bool have_crossed() const { return have_crossed_; }
  /// Makes the current streams wait for the others, and for the use of the pass's `results`.
  void join(const variable_list& results);

 private:
  std::vector<c10::Stream> used_;
  bool have_crossed_ = false;
};

}  // namespace torch::autograd::impl
