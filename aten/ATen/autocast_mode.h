/// \file
/// The switches of autocast, which runs chosen operators in a 16-bit dtype.
///
/// All belong to the calling thread. glass::Autocast sets them and puts them back, and is easier to
/// use. See \ref book_autocast.
///
/// In PyTorch: ATen/autocast_mode.h.
#pragma once

#include <ATen/core/TensorBody.h>

/// Automatic mixed precision.
namespace at::autocast {

/// Whether this kind of device has autocast. Meta does not.
bool is_autocast_available(DeviceType device_type);
/// The dispatch key of autocast on this kind of device.
DispatchKey get_autocast_dispatch_key_from_device_type(DeviceType device_type);

/// Whether operators on this kind of device are being cast.
bool is_autocast_enabled(DeviceType device_type);
/// Switches that on or off.
void set_autocast_enabled(DeviceType device_type, bool enabled);
/// The lower precision: at first BFloat16 on the CPU, and Half elsewhere.
ScalarType get_autocast_dtype(DeviceType device_type);
/// Changes it to another real dtype.
void set_autocast_dtype(DeviceType device_type, ScalarType dtype);

/// Whether the cast of a weight is kept for its next use.
bool is_autocast_cache_enabled();
/// Switches that on or off.
void set_autocast_cache_enabled(bool enabled);
/// Forgets the casts that were kept.
void clear_cache();
/// Counts a region as entered, and returns how many are open.
int increment_nesting();
/// Counts one as left, and returns how many are open. At 0, the caller should clear the cache.
int decrement_nesting();

/// Whether autocast would touch `tensor`: it is on this kind of device, and real but not Double.
bool is_eligible(const Tensor& tensor, DeviceType device_type = kCUDA);
/// `tensor` as `dtype` if it is eligible, and otherwise as it is. An autocast kernel for an
/// operator of your own calls this on each argument.
Tensor cached_cast(ScalarType dtype, const Tensor& tensor, DeviceType device_type = kCUDA);

/// \name Older names, which are for CUDA unless they say CPU
/// @{
inline bool is_enabled() { return is_autocast_enabled(kCUDA); }
inline void set_enabled(bool enabled) { set_autocast_enabled(kCUDA, enabled); }
inline bool is_cpu_enabled() { return is_autocast_enabled(kCPU); }
inline void set_cpu_enabled(bool enabled) { set_autocast_enabled(kCPU, enabled); }
inline ScalarType get_autocast_gpu_dtype() { return get_autocast_dtype(kCUDA); }
inline void set_autocast_gpu_dtype(ScalarType dtype) { set_autocast_dtype(kCUDA, dtype); }
inline ScalarType get_autocast_cpu_dtype() { return get_autocast_dtype(kCPU); }
inline void set_autocast_cpu_dtype(ScalarType dtype) { set_autocast_dtype(kCPU, dtype); }
/// @}

namespace impl {

/// cached_cast(), on behalf of an operator that the trace names.
Tensor cast_for(std::string_view op, ScalarType dtype, const Tensor& tensor,
                DeviceType device_type);

}  // namespace impl
}  // namespace at::autocast
