// Lab: count FLOPs with a boxed fallback. The text is docs/book/labs/flops.md.
#include "checks/flops.h"

constexpr c10::DispatchKey kKey = c10::DispatchKey::Python;

thread_local int64_t flops = 0;

// Serves every operator: it counts the call, and passes it on.
void count(const c10::OperatorHandle& op, c10::DispatchKeySet keys, c10::Stack* stack) {
  // TODO, steps 1 to 3.
}

// The FLOPs of all the products and convolutions that `body` runs.
int64_t flops_of(const std::function<void()>& body) {
  // TODO, step 1: register `count` as the fallback for kKey, and switch that key on.
  flops = 0;
  body();
  return flops;
}

int main() { return lab::check_flops(flops_of); }
