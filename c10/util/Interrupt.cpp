#include <c10/util/Interrupt.h>

#include <atomic>

namespace c10::impl {
namespace {

constinit std::atomic<void (*)()> interrupt_check = nullptr;

}  // namespace

void check_for_interrupt() {
  if (const auto check = interrupt_check.load(std::memory_order_relaxed)) check();
}

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

}  // namespace c10::impl
