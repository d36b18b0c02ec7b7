#include <autograd/Streams.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <algorithm>

namespace torch::autograd::impl {
namespace {

using c10::Stream;

Stream exchange_stream(const Stream& stream) {
  return c10::impl::getDeviceGuardImpl(stream.device_type())->exchangeStream(stream);
}

// A node runs on one stream of each device: that of its first result there.
Stream stream_of(const Node& node, c10::Device device) {
  uint32_t first = 0;
  while (node.input_metadata(first).device != device) ++first;
  return Stream(Stream::UNSAFE, device, node.input_metadata(first).stream);
}

}  // namespace

void OnStreamsOf::enter(const InputMetadata& input) {
  if (std::ranges::count(displaced_, input.device, &Stream::device) > 0) return;
  displaced_.push_back(exchange_stream(Stream(Stream::UNSAFE, input.device, input.stream)));
}

void OnStreamsOf::leave() {
  for (const Stream& stream : displaced_) exchange_stream(stream);
}

// [hand_over]
void PassStreams::hand_over(const Variable& gradient, const Node& consumer) {
  const Stream from = c10::impl::current_stream(gradient.device());
  const Stream to = stream_of(consumer, gradient.device());
  if (std::ranges::count(used_, to) == 0) used_.push_back(to);
  if (from == to) return;
  c10::impl::wait_stream(to, from);
  gradient.record_stream(to);
  have_crossed_ = true;
}

void PassStreams::join(const variable_list& results) {
  for (const Stream& other : used_)
    c10::impl::wait_stream(c10::impl::current_stream(other.device()), other);
  for (const Variable& result : results) {
    if (have_crossed() && result.defined() && result.device().is_accelerator())
      result.record_stream(c10::impl::current_stream(result.device()));
  }
}
// [hand_over]

}  // namespace torch::autograd::impl
