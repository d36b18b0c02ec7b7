#include <c10/device/LateError.h>
#include <c10/util/Interrupt.h>
#include <cxxabi.h>
#include <pthread.h>
#include <python/csrc/Answers.h>
#include <python/csrc/Devices.h>
#include <python/csrc/Interpreter.h>
#include <python/csrc/PendingCounts.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <vector>

namespace glass::python {
namespace {

// How many threads are in the core without the GIL, and whether this is one of them.
constinit std::atomic<int> computing_threads = 0;
C10_FAST_TLS bool is_computing = false;
constinit std::atomic<bool> is_exiting = false;

bool set_computing(bool computing) {
  if (computing != is_computing) computing_threads += computing ? 1 : -1;
  return std::exchange(is_computing, computing);
}

// CPython ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which
// would run our destructors without the GIL, or abort in a noexcept one. We put it to sleep
// instead.
template <class Step>
auto or_sleep_for_ever(Step step) {
  try {
    return step();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

// A warning may be raised without the GIL, so it is passed on only when the call is over.
struct HeldWarnings final : c10::WarningHandler {
  void process(const c10::Warning& warning) override { messages.push_back(warning.msg()); }
  std::vector<std::string> messages;
};

// Taking the GIL can cost milliseconds while another thread runs, so it is not done every time.
void run_signal_handlers() {
  // Exit waits for a daemon thread in the core, which may itself be waiting for ever, on a pipe.
  if (is_exiting && set_computing(false))
    while (true) pause();
  constinit thread_local std::chrono::steady_clock::time_point due;
  const auto now = std::chrono::steady_clock::now();
  if ((now < due && !has_pending_counts()) || Py_IsInitialized() == 0) return;
  due = now + std::chrono::milliseconds(100);
  // A thread that is not Python's has no signals to handle, and the GIL's holder may be waiting for
  // it.
  if (PyGILState_GetThisThreadState() == nullptr) return;
  const WithGil gil;
  settle_pending_counts();
  check(PyErr_CheckSignals());
}

void raise_current_exception() {
  try {
    throw;
  } catch (const PythonError& error) {
    error.restore();
  } catch (const c10::IndexError& error) {
    PyErr_Format(c10::impl::is_late(error) ? kernel_index_error() : PyExc_IndexError, "%s",
                 error.what());
  } catch (const c10::ValueError& error) {
    PyErr_Format(PyExc_ValueError, "%s", error.what());
  } catch (const c10::TypeError& error) {
    PyErr_Format(PyExc_TypeError, "%s", error.what());
  } catch (const c10::NotImplementedError& error) {
    PyErr_Format(PyExc_NotImplementedError, "%s", error.what());
  } catch (const c10::BufferError& error) {
    PyErr_Format(PyExc_BufferError, "%s", error.what());
  } catch (const c10::LinAlgError& error) {
    PyErr_Format(linalg_error(), "%s", error.what());
  } catch (const c10::OutOfMemoryError& error) {
    PyErr_Format(out_of_memory_error(), "%s", with_memory_use(error).c_str());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_Format(PyExc_RuntimeError, "%s", error.what());
  }
}

}  // namespace

PyObject* linalg_error() {
  static PyObject* const type =
      Ref::steal(PyErr_NewExceptionWithDoc("tensorglass.linalg.LinAlgError",
                                           "A matrix cannot be factorised as asked.",
                                           PyExc_RuntimeError, nullptr))
          .release();
  return type;
}

Ref Ref::steal(PyObject* object) {
  if (object == nullptr) throw PythonError();
  return Ref(object);
}

void release_from_any_thread(PyObject* object) noexcept {
  if (Py_IsInitialized() == 0) return;
  const WithGil gil;
  Py_DECREF(object);
}

SharedRef share(PyObject* object) { return {Py_NewRef(object), release_from_any_thread}; }

PythonError::PythonError() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  exception_ = SharedRef(value, release_from_any_thread);
}

void PythonError::restore() const {
  PyObject* value = exception_.get();
  PyErr_Restore(Py_NewRef(Py_TYPE(value)), Py_NewRef(value), PyException_GetTraceback(value));
}

void raise(PyObject* type, const std::string& message) {
  PyErr_Format(type, "%s", message.c_str());
  throw PythonError();
}

// [guarded]
PyObject* guarded(c10::function_ref<Ref()> body) {
  const KnownThreadState thread;
  try {
    HeldWarnings warnings;
    const c10::WarningUtils::WarningHandlerGuard handler(&warnings);
    Ref result = body();
    settle_pending_counts();
    for (const std::string& message : warnings.messages)
      check(PyErr_WarnEx(PyExc_UserWarning, message.c_str(), 1));
    return result.release();
  } catch (const std::exception&) {
    raise_current_exception();
    return nullptr;
  }
}
// [guarded]

int guarded_status(c10::function_ref<void()> body) {
  PyObject* result = guarded([&] { return body(), none(); });
  Py_XDECREF(result);
  return result != nullptr ? 0 : -1;
}

WithoutGil::WithoutGil(bool release) {
  if (!release) return;
  set_computing(true);
  saved_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  if (saved_ == nullptr) return;
  set_computing(false);
  or_sleep_for_ever([this] { PyEval_RestoreThread(saved_); });
  settle_pending_counts();
}

WithGil::WithGil()
    : was_computing_(set_computing(false)), state_(or_sleep_for_ever(PyGILState_Ensure)) {}

WithGil::~WithGil() {
  set_computing(was_computing_);
  PyGILState_Release(state_);
}

Ref call(PyObject* callable, std::initializer_list<PyObject*> arguments) {
  return Ref::steal(or_sleep_for_ever(
      [&] { return PyObject_Vectorcall(callable, arguments.begin(), arguments.size(), nullptr); }));
}

Ref attribute(PyObject* object, const char* name) {
  return Ref::steal(PyObject_GetAttrString(object, name));
}

void prepare_for_signals() { c10::impl::set_interrupt_check(run_signal_handlers); }

void prepare_for_exit_and_fork() {
  // The BLAS frees its buffers as the process exits, even if a daemon thread is using them.
  is_exiting = false;
  Py_AtExit([] {
    is_exiting = true;
    while (computing_threads > 0) usleep(1000);
  });
  pthread_atfork(nullptr, nullptr, [] { computing_threads = is_computing ? 1 : 0; });
}

}  // namespace glass::python
