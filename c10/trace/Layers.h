/// \file
/// The layers of a trace that lie above the operators.
///
/// Nearly every file includes Switch.h, which lists the core's own layers. These continue its
/// numbering, and only the files that report or read them include this one.
#pragma once

#include <c10/trace/Switch.h>

namespace c10::impl::trace {

constexpr Layer layer_after(Layer layer) { return static_cast<Layer>(static_cast<int>(layer) + 1); }

/// Calls of modules and optimizers, and the roles of their tensors.
inline constexpr Layer kModuleLayer = layer_after(Layer::User);
/// Collectives between processes.
inline constexpr Layer kDistributedLayer = layer_after(kModuleLayer);
/// What tensors hold. Only on request.
inline constexpr Layer kValuesLayer = layer_after(kDistributedLayer);

}  // namespace c10::impl::trace
