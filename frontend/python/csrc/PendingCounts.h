/// \file
/// Changes the reference counts of tensors' objects from threads that do not have the GIL.
///
/// Note [Counts that wait for the GIL]
/// Any copy of a handle may be the one that takes a reference to the tensor's Python object. To
/// wait for the GIL there would be slow, and could deadlock: the copy may be made under a lock that
/// a thread with the GIL wants. So without the GIL the change goes on a list, which is settled when
/// a call returns to Python, and between the nodes of a backward pass.
///
/// A late decrement only frees late. A late increment is safe too: the second handle was copied
/// from the object's own, which the caller keeps alive until its call returns, and no decrement is
/// made while an increment waits. PyTorch takes the GIL each time, and never keeps it during an
/// operator.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

/// \name Now if this thread has the GIL, and otherwise at the next settle_pending_counts()
/// @{
void incref_soon(PyObject* object) noexcept;
void decref_soon(PyObject* object) noexcept;
/// @}

/// Lives while a binding runs, and so while this thread's state is sure to. Asking CPython for that
/// state at each copy of an argument would cost a tenth of a small call.
class KnownThreadState {
 public:
  KnownThreadState() noexcept;
  KnownThreadState(const KnownThreadState&) = delete;
  KnownThreadState& operator=(const KnownThreadState&) = delete;
  ~KnownThreadState();

 private:
  PyThreadState* outer_;
};

/// Whether that is certain. It needs no GIL, if the caller stands for the one reference.
bool has_one_reference(PyObject* object) noexcept;

bool has_pending_counts() noexcept;
/// Needs the GIL, and may run any Python code.
void settle_pending_counts() noexcept;

}  // namespace glass::python
