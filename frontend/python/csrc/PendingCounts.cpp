#include <c10/util/ForkSafeMutex.h>
#include <python/csrc/PendingCounts.h>

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

namespace glass::python {
namespace {

using Objects = std::vector<PyObject*>;

struct Pending {
  c10::impl::ForkSafeMutex mutex;
  Objects increments;
  Objects decrements;
};

Pending& pending() {
  static auto* const instance = new Pending;
  return *instance;
}

constinit std::atomic<bool> is_any_pending = false;

C10_FAST_TLS PyThreadState* known_state = nullptr;

PyThreadState* running_state() {
#if PY_VERSION_HEX >= 0x030D0000
  return PyThreadState_GetUnchecked();
#else
  return _PyThreadState_UncheckedGet();
#endif
}

// PyGILState_Check() always says yes once a process has had a second interpreter.
bool has_gil() {
  const PyThreadState* running = running_state();
  return running != nullptr &&
         (running == known_state || running == PyGILState_GetThisThreadState());
}

// Fails if there is no memory for the entry.
bool postpone(Objects Pending::* list, PyObject* object) noexcept {
  try {
    const std::lock_guard lock(pending().mutex);
    (pending().*list).push_back(object);
    is_any_pending = true;
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void decref_now(PyObject* object) {
  settle_pending_counts();  // The increment that this undoes may be among them.
  Py_DECREF(object);
}

}  // namespace

KnownThreadState::KnownThreadState() noexcept
    : outer_(std::exchange(known_state, running_state())) {}
KnownThreadState::~KnownThreadState() { known_state = outer_; }

// Once the interpreter is shutting down, no count changes, and what C++ holds is left to the
// system.
void incref_soon(PyObject* object) noexcept {
  if (Py_IsInitialized() == 0) return;
  if (has_gil()) {
    Py_INCREF(object);
  } else if (!postpone(&Pending::increments, object)) {
    const WithGil gil;
    Py_INCREF(object);
  }
}

void decref_soon(PyObject* object) noexcept {
  if (Py_IsInitialized() == 0) return;
  if (has_gil()) {
    decref_now(object);
  } else if (!postpone(&Pending::decrements, object)) {
    const WithGil gil;
    decref_now(object);
  }
}

bool has_one_reference(PyObject* object) noexcept {
  const std::lock_guard lock(pending().mutex);
  const Objects& waiting = pending().increments;
  constexpr size_t kMostSearched = 64;
  return waiting.size() <= kMostSearched && std::ranges::count(waiting, object) == 0 &&
         Py_REFCNT(object) == 1;
}

bool has_pending_counts() noexcept { return is_any_pending.load(std::memory_order_acquire); }

void settle_pending_counts() noexcept {
  if (C10_LIKELY(!has_pending_counts())) return;
  Objects decrements;
  {
    const std::lock_guard lock(pending().mutex);
    for (PyObject* object : pending().increments) Py_INCREF(object);
    pending().increments.clear();
    decrements.swap(pending().decrements);
    is_any_pending = false;
  }
  for (PyObject* object : decrements) Py_DECREF(object);
}

}  // namespace glass::python
