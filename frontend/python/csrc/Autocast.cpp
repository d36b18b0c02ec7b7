#include <ATen/autocast_mode.h>
#include <python/csrc/Autocast.h>
#include <python/csrc/Expose.h>

namespace glass::python {

void add_autocast(PyObject* module) {
  namespace autocast = at::autocast;
  using c10::Device;
  static PyMethodDef functions[] = {
      function("_is_autocast_available", nullptr,
               [](Device device) { return autocast::is_autocast_available(device.type()); }),
      function("_is_autocast_enabled", nullptr,
               [](Device device) { return autocast::is_autocast_enabled(device.type()); }),
      function("_set_autocast_enabled", nullptr,
               [](Device device, bool enabled) {
                 autocast::set_autocast_enabled(device.type(), enabled);
               }),
      function("get_autocast_dtype", "Autocast's lower precision on a kind of device.",
               [](Device device) { return autocast::get_autocast_dtype(device.type()); }),
      function("set_autocast_dtype", "Changes autocast's lower precision on a kind of device.",
               [](Device device, c10::ScalarType dtype) {
                 autocast::set_autocast_dtype(device.type(), dtype);
               }),
      function("is_autocast_cache_enabled",
               "Whether the cast of a weight is kept for its next use.",
               [] { return autocast::is_autocast_cache_enabled(); }),
      function("set_autocast_cache_enabled", "Says whether the casts of weights are kept.",
               [](bool enabled) { autocast::set_autocast_cache_enabled(enabled); }),
      function("clear_autocast_cache", "Forgets the casts of weights.",
               [] { autocast::clear_cache(); }),
      function("autocast_increment_nesting", "Enters a region, and says how many are open.",
               [] { return autocast::increment_nesting(); }),
      function("autocast_decrement_nesting", "Leaves a region, and says how many are open.",
               [] { return autocast::decrement_nesting(); }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
