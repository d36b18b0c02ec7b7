/// \file
/// Lets the Python extension clean up after a TensorImpl, without c10 knowing about Python.
#pragma once

namespace c10::impl {

/// Makes a TensorImpl that dies with something in its `pyobj_slot()` pass that to `release`, on
/// whichever thread it dies.
void set_pyobj_slot_releaser(void (*release)(void* contents));

}  // namespace c10::impl
