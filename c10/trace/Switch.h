/// \file
/// Says whether anyone is tracing, and which layers they want.
///
/// The hooks are in every build. While nobody listens, a site costs one load and one branch that is
/// never taken. `TENSORGLASS_NO_TRACE_HOOKS` removes even those, so that a benchmark can say what
/// they cost.
#pragma once

#include <c10/macros/Macros.h>

#include <atomic>
#include <cstdint>

/// The recorder that every layer reports to.
namespace c10::impl::trace {

/// The part of the library that an event comes from. A trace may ask for only some.
enum class Layer : uint8_t {
  Operator,  ///< Calls, with their arguments and results.
  Dispatch,  ///< The keys that a call passes.
  Kernel,    ///< A backend's loops.
  Iterator,  ///< TensorIterator's plans.
  Tensor,    ///< TensorImpls, views, writes and hidden copies.
  Memory,    ///< Storages, and a caching allocator's blocks.
  Counts,    ///< Each change of a reference count.
  Autograd,  ///< Nodes, what they save, and backward passes.
  Autocast,  ///< Casts for mixed precision.
  Data,      ///< Data loaders.
  Stream,    ///< Queued work, events and waits.
  User,      ///< The program's own labels and regions.
};

/// A bit for each Layer.
using LayerMask = uint32_t;

constexpr LayerMask bit_of(Layer layer) { return LayerMask{1} << static_cast<int>(layer); }

extern constinit std::atomic<LayerMask> wanted_layers;

C10_ALWAYS_INLINE bool wants_any_of([[maybe_unused]] LayerMask layers) {
#ifdef TENSORGLASS_NO_TRACE_HOOKS
  return false;
#else
  return C10_UNLIKELY((wanted_layers.load(std::memory_order_relaxed) & layers) != 0);
#endif
}

/// Whether any events are wanted.
C10_ALWAYS_INLINE bool enabled() { return wants_any_of(~LayerMask{0}); }
/// Whether the events of `layer` are wanted.
C10_ALWAYS_INLINE bool enabled(Layer layer) { return wants_any_of(bit_of(layer)); }

}  // namespace c10::impl::trace
