#include <ATen/Parallel.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/products.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/device/Capture.h>
#include <c10/util/ForkSafeMutex.h>
#include <glass/impl/Fields.h>
#include <glass/impl/Roofline.h>

#include <map>
#include <mutex>

namespace glass::impl {
namespace {

using c10::impl::trace::now_ns;

// By the number of threads, the device, and the dtype of a product or else nothing, for bandwidth.
using Key = std::tuple<int, std::string, std::string>;

struct Rates {
  c10::impl::ForkSafeMutex mutex;
  std::map<Key, double> known;
};

Rates& rates() {
  static auto* const instance = new Rates;
  return *instance;
}

double quickest_seconds(c10::Device device, c10::function_ref<void()> work) {
  int64_t best = INT64_MAX;
  for (int run = 0; run < 3; ++run) {
    const int64_t start = now_ns();
    work();
    if (device.is_accelerator())
      c10::impl::getDeviceGuardImpl(device.type())->synchronizeDevice(device.index());
    best = std::min(best, now_ns() - start);
  }
  return 1e-9 * static_cast<double>(std::max<int64_t>(best, 1));
}

// The matrices double until a product takes long enough to hide its start and its end.
double measure_flops(c10::Device device, c10::ScalarType dtype) {
  const int64_t largest = device.is_cuda() ? 4096 : 2048;
  double best = 0;
  for (int64_t n = 128; n <= largest; n *= 2) {
    const at::Tensor a = at::ones({n, n}, at::TensorOptions(device).dtype(dtype));
    const double seconds = quickest_seconds(device, [&] { at::mm(a, a); });
    best = std::max(best, 2.0 * static_cast<double>(n * n * n) / seconds);
    if (seconds > 1.5e-3) break;
  }
  return best;
}

// The operands are too large for most caches.
double measure_bandwidth(c10::Device device) {
  const int64_t count = int64_t{1} << (device.is_cuda() ? 25 : 23);
  const auto options = at::TensorOptions(device).dtype(at::kFloat);
  const at::Tensor a = at::ones({count}, options), b = at::ones({count}, options);
  return 3.0 * static_cast<double>(a.nbytes()) / quickest_seconds(device, [&] { a.add_(b); });
}

std::optional<double> rate(const Key& key, Measuring measuring,
                           c10::function_ref<double()> measure) {
  {
    const std::lock_guard lock(rates().mutex);
    if (const auto found = rates().known.find(key); found != rates().known.end())
      return found->second;
  }
  if (measuring == Measuring::Never || c10::impl::is_capture_underway()) return std::nullopt;
  try {
    const c10::impl::trace::MutedScope muted;
    const c10::impl::ForceDispatchKeyGuard no_modes({});
    const c10::AutoGradMode no_grad(false);
    const double measured = measure();
    const std::lock_guard lock(rates().mutex);
    return rates().known[key] = measured;
  } catch (const c10::Error&) {  // The device has no room, or no such kernel.
    return std::nullopt;
  }
}

}  // namespace

std::optional<Roofs> roofs_of(const std::string& device, const std::string& dtype,
                              Measuring measuring) {
  c10::ScalarType type = at::kFloat;
  for (const c10::ScalarType other : {at::kDouble, at::kHalf, at::kBFloat16}) {
    if (dtype == toString(other)) type = other;
  }
  // Another thread does the work of the simulated device, and would report it.
  if (device != "cpu" && !device.starts_with("cuda")) return std::nullopt;
  const int threads = at::get_num_threads();
  const auto flops = rate({threads, device, toString(type)}, measuring,
                          [&] { return measure_flops(c10::Device(device), type); });
  const auto bandwidth = rate({threads, device, ""}, measuring,
                              [&] { return measure_bandwidth(c10::Device(device)); });
  if (!flops || !bandwidth) return std::nullopt;
  return Roofs{*flops, *bandwidth};
}

Value known_roofs() {
  const int threads = at::get_num_threads();
  const std::lock_guard lock(rates().mutex);
  // A device's bandwidth sorts before its dtypes.
  std::vector<Field> devices;
  for (const auto& [key, measured] : rates().known) {
    const auto& [for_threads, device, dtype] = key;
    if (for_threads != threads) continue;
    if (dtype.empty()) {
      devices.push_back(
          {device,
           {std::vector<Field>{{"bandwidth", {measured}}, {"flops", {std::vector<Field>()}}}}});
    } else if (!devices.empty() && devices.back().key == device) {
      set_field(fields_of(devices.back().value).back().value, dtype, {measured});
    }
  }
  return devices.empty() ? Value() : Value{std::move(devices)};
}

}  // namespace glass::impl
