/// \file
/// Lets a layer above autograd act while a backward pass runs, and when it ends.
///
/// Data-parallel training needs both: it sends each gradient off as soon as that is complete, and
/// waits for them all before `backward()` returns.
///
/// In PyTorch: `Engine::queue_callback`, torch/csrc/autograd/engine.h.
#pragma once

#include <autograd/Node.h>

namespace torch::autograd::impl {

/// Calls `callback` when this thread's outermost backward pass has run its last node, on the
/// streams of that pass's caller. If the pass fails, it is dropped. Throws if none is running.
void queue_final_callback(std::function<void()> callback);

/// Whether the running pass was started by a node of another, as a reentrant checkpoint's is.
bool is_current_pass_nested();

/// A hook for `NodeHooks::after` that looks at no gradient. The node then stays the only owner of
/// its inputs, so that an AccumulateGrad can keep one and need not copy it.
struct AfterNode {
  void operator()(variable_list& /*outputs*/, const variable_list& /*inputs*/) const { call(); }

  std::function<void()> call;
  const void* owner = nullptr;  ///< Tells whose it is, so that it can be removed.
};

}  // namespace torch::autograd::impl
