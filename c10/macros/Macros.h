/// \file
/// The few compiler hints that the rest of the tree uses.
#pragma once

#if __cplusplus < 202002L
#error "TensorGlass needs C++20: compile with -std=c++20 or later"
#endif

/// Marks a condition that nearly always holds.
#define C10_LIKELY(condition) (__builtin_expect(static_cast<bool>(condition), 1))
/// Marks a condition that nearly never holds.
#define C10_UNLIKELY(condition) (__builtin_expect(static_cast<bool>(condition), 0))
/// Keeps a function out of its callers.
#define C10_NOINLINE __attribute__((noinline))
/// Puts a function into its callers, whatever the optimiser thinks.
#define C10_ALWAYS_INLINE __attribute__((always_inline)) inline
/// Internal: marks a function that runs only when something has gone wrong, or is being traced.
#define C10_COLD __attribute__((cold, noinline))

/// Internal: a thread-local variable that is one instruction away, even inside a shared library.
/// Such variables come from a small reserve when the library is loaded late, so keep them few.
#define C10_FAST_TLS __attribute__((tls_model("initial-exec"))) constinit thread_local

/// Marks arithmetic that both the CPU and a CUDA device may run.
#ifdef __CUDACC__
#define C10_HOST_DEVICE __host__ __device__
#else
#define C10_HOST_DEVICE
#endif

/// \cond
#define C10_CONCATENATE_IMPL(a, b) a##b
/// \endcond
/// Joins two tokens after expanding them.
#define C10_CONCATENATE(a, b) C10_CONCATENATE_IMPL(a, b)

/// Internal: defined where a sanitizer watches the heap or the threads. Caches of memory then
/// switch off.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define C10_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define C10_SANITIZED
#endif
#endif

/// The types under a tensor.
namespace c10 {}

/// Tensors and their operators. Everything in `c10` is visible here too.
namespace at {
using namespace c10;
}  // namespace at
