#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/core/impl/OutOfMemory.h>
#include <c10/device/CachingAllocator.h>
#include <c10/device/Fork.h>

namespace c10::impl {
namespace {

void free_block(void* context) {
  Block& block = *static_cast<Block*>(context);
  if (is_in_bad_fork()) return;
  try {
    block.segment->pool->free(block);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A destructor cannot throw. The device has failed for good, and the next call on it says so.
  }
}

}  // namespace

DeviceAllocator::DeviceAllocator(DeviceType type, DeviceMemory& memory)
    : type_(type), memory_(memory) {}

// [pool]
DataPtr DeviceAllocator::allocate(size_t nbytes) {
  const Stream stream = current_stream(type_);
  const Capture* capture = capture_of(stream);
  return allocate_for(stream, nbytes, capture != nullptr ? capture->pool : 0);
}
// [pool]

DataPtr DeviceAllocator::allocate_for(const Stream& stream, size_t nbytes, GraphPoolId graph_pool) {
  BlockPool& blocks = pool(stream.device_index());
  if (nbytes == 0) return {nullptr, stream.device()};
  try {
    Block& block = blocks.allocate(nbytes, stream, graph_pool);
    return {block.address, &block, free_block, stream.device()};
  } catch (const OutOfMemoryError& error) {
    throw_with_memory_use(error, stream.device());
  }
}

void DeviceAllocator::copy_data(void* destination, const void* source, size_t count) const {
  memory_.copy_async(destination, source, count, current_stream(type_), "copy on device");
}

void DeviceAllocator::record_stream(const DataPtr& data, const Stream& stream) {
  if (data.get_deleter() != free_block) return;
  // A stream that does not exist must be refused now, since freeing cannot throw.
  const DeviceGuardImplInterface& runtime = *getDeviceGuardImpl(type_);
  runtime.exchangeStream(runtime.exchangeStream(stream));
  pool(data.device().index()).record_stream(*static_cast<Block*>(data.get_context()), stream);
}

void DeviceAllocator::empty_cache() {
  if (!is_device_initialized(type_)) return;
  for (DeviceIndex index = 0; index < getDeviceGuardImpl(type_)->deviceCount(); ++index)
    pool(index).empty_cache();
}

BlockPool& DeviceAllocator::pool(DeviceIndex index) {
  index = current_stream(Device(type_, index)).device_index();
  begin_device_use(type_);
  // Counting GPUs starts their driver, which a program that keeps to the CPU must not pay for.
  std::call_once(pools_made_, [&] {
    pools_.clear();  // An earlier try may have run out of memory.
    for (DeviceIndex each = 0; each < getDeviceGuardImpl(type_)->deviceCount(); ++each)
      pools_.push_back(std::make_unique<BlockPool>(Device(type_, each), memory_));
  });
  return *pools_[index];
}

DeviceAllocator& caching_allocator(DeviceType type) {
  auto* allocator = dynamic_cast<DeviceAllocator*>(GetAllocator(type));
  TORCH_CHECK_VALUE(allocator != nullptr, type, " is not an accelerator with a caching allocator");
  return *allocator;
}

}  // namespace c10::impl
