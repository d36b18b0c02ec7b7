#include <c10/core/DeviceGuard.h>
#include <c10/core/StorageImpl.h>
#include <c10/trace/Recorder.h>

namespace c10 {
namespace {

DataPtr allocate_from(Allocator* allocator, size_t nbytes) {
  TORCH_CHECK(allocator != nullptr, "a storage of ", nbytes, " bytes needs an allocator");
  return allocator->allocate(nbytes);
}

}  // namespace

StorageImpl::StorageImpl(use_byte_size_t /*tag*/, size_t nbytes, DataPtr data, Allocator* allocator,
                         bool resizable)
    : data_(std::move(data)), nbytes_(nbytes), allocator_(allocator), resizable_(resizable) {
  TORCH_CHECK(!resizable || allocator != nullptr, "a resizable storage needs an allocator");
  if (trace::enabled()) report_allocation();
}

StorageImpl::StorageImpl(use_byte_size_t tag, size_t nbytes, Allocator* allocator, bool resizable)
    : StorageImpl(tag, nbytes, allocate_from(allocator, nbytes), allocator, resizable) {}

StorageImpl::~StorageImpl() {
  if (trace::enabled()) report_release();
}

void StorageImpl::grow(size_t nbytes) {
  if (nbytes <= nbytes_) return;
  TORCH_CHECK(resizable_, "the storage has ", nbytes_, " bytes and cannot grow to ", nbytes,
              ", because its memory is shared with something outside the library");
  const OptionalDeviceGuard guard(device().has_index() ? std::optional(device()) : std::nullopt);
  DataPtr larger = allocator_->allocate(nbytes);
  if (data_) allocator_->copy_data(larger.get(), data_.get(), nbytes_);
  release_resources();
  data_ = std::move(larger);
  nbytes_ = nbytes;
  if (trace::enabled()) report_allocation();
}

void StorageImpl::release_resources() {
  if (trace::enabled()) report_release();
  data_.clear();
}

void StorageImpl::report_allocation() const {
  if (data_) trace::record(trace::Allocation{data(), nbytes_, device().str()});
}

void StorageImpl::report_release() const {
  if (data_) trace::record(trace::Release{data(), nbytes_});
}

}  // namespace c10
