#include <c10/core/TensorImpl.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/device/Capture.h>
#include <c10/trace/Layers.h>
#include <c10/trace/Listener.h>
#include <c10/trace/Steps.h>

#include <algorithm>
#include <vector>

namespace c10::impl::trace {
namespace {

// Who ends the steps. The recorder's lock guards it.
struct Leadership {
  // [leader]
  bool is_led_by(const void* optimizer) {
    if (is_manual) return false;
    const bool has_lapped_the_leader = std::ranges::find(others, optimizer) != others.end();
    if (leader != nullptr && optimizer != leader && !has_lapped_the_leader) {
      others.push_back(optimizer);
      return false;
    }
    leader = optimizer;
    others.clear();
    return true;
  }
  // [leader]

  uint64_t session = 0;
  const void* leader = nullptr;
  std::vector<const void*> others{};  // Those that have stepped since the leader last did.
  bool is_manual = false;
};

Leadership& leadership() {
  static auto* const state = new Leadership;
  if (state->session != session_number()) *state = {.session = session_number()};
  return *state;
}

constinit std::atomic<void (*)()> after_step = nullptr;
thread_local int open_optimizers = 0;

// The host runs ahead of a device, and a trace that stops would lack the work that is still queued.
void let_device_catch_up(Device device) {
  if (!device.is_accelerator() || is_capture_underway() || !is_last_step_of_a_listener()) return;
  const MutedScope muted;
  try {
    getDeviceGuardImpl(device.type())->synchronizeDevice(device.index());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the program's own next wait will throw.
  }
}

void announce_end() {
  tell_step_end();
  if (const auto after = after_step.load()) after();
}

}  // namespace

OptimizerStep::OptimizerStep(std::string_view name, Source source) {
  if (enabled(kModuleLayer))
    span_.open(Entry(kModuleLayer, "optimizer", name, source).add_call_site());
  ++open_optimizers;
}

OptimizerStep::~OptimizerStep() { open_optimizers -= is_inside_; }

void OptimizerStep::leave(const Entry& more_fields) {
  open_optimizers -= std::exchange(is_inside_, false);
  span_.finish(more_fields);
}

bool OptimizerStep::finish(const TensorImpl* first_parameter) {
  leave(Entry());
  return note_update(first_parameter);
}

void OptimizerStep::fail() { leave(Entry().add("failed", true)); }

bool note_update(const TensorImpl* first_parameter) {
  if (open_optimizers > 0 || first_parameter == nullptr) return false;
  bool leads = false;
  with_listeners_paused([&] { leads = leadership().is_led_by(first_parameter); });
  if (!leads) return false;
  let_device_catch_up(first_parameter->device());
  announce_end();
  return true;
}

void end_step() {
  if (!has_listeners()) return;
  // Before the first mark, nobody knew that one was coming, and an optimizer may have ended it.
  bool has_ended = false;
  with_listeners_paused([&] {
    Leadership& state = leadership();
    has_ended = !std::exchange(state.is_manual, true) && state.leader != nullptr;
  });
  if (!has_ended) announce_end();
}

void set_after_step(void (*after)()) { after_step = after; }

}  // namespace c10::impl::trace
