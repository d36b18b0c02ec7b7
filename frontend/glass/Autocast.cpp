#include <glass/Autocast.h>

namespace glass {

namespace autocast = at::autocast;

Autocast::Autocast(c10::DeviceType device_type, std::optional<c10::ScalarType> dtype, bool enabled,
                   std::optional<bool> cache_enabled)
    : device_type_(device_type),
      was_enabled_(autocast::is_autocast_enabled(device_type)),
      was_caching_(autocast::is_autocast_cache_enabled()),
      previous_dtype_(autocast::get_autocast_dtype(device_type)) {
  const c10::ScalarType lower = dtype.value_or(previous_dtype_);
  TORCH_CHECK(!enabled || c10::isReducedFloatingType(lower),
              "autocast casts to Half or BFloat16, not to ", lower);
  autocast::set_autocast_dtype(device_type, lower);
  autocast::set_autocast_enabled(device_type, enabled);
  autocast::set_autocast_cache_enabled(cache_enabled.value_or(was_caching_));
  autocast::increment_nesting();
}

Autocast::~Autocast() {
  if (autocast::decrement_nesting() == 0) autocast::clear_cache();
  autocast::set_autocast_cache_enabled(was_caching_);
  autocast::set_autocast_enabled(device_type_, was_enabled_);
  autocast::set_autocast_dtype(device_type_, previous_dtype_);
}

}  // namespace glass
