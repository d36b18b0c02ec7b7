/// \file
/// Adds operators, and kernels for them, from outside the library.
///
///     TORCH_LIBRARY(demo, m) { m.def("twice(Tensor x) -> Tensor"); }
///     TORCH_LIBRARY_IMPL(demo, CPU, m) { m.impl("twice", twice_cpu); }
///
/// The blocks run before `main`, in any order. Programs include this as `<torch/library.h>`.
/// See \ref book_dispatcher.
#pragma once

#include <ATen/core/dispatch/CppFunction.h>

namespace torch {

/// A group of registrations in one namespace. Destroying it takes them back.
class Library {
 public:
  /// What it may register.
  enum Kind : uint8_t {
    DEF,       ///< Schemas and kernels.
    IMPL,      ///< Kernels and fallbacks only.
    FRAGMENT,  ///< More schemas and kernels for a namespace.
  };

  /// Registers in the namespace `ns`, under `key` unless a call names another. The namespace "_"
  /// is for fallbacks. Errors cite `file` and `line`.
  Library(Kind kind, std::string ns, std::optional<c10::DispatchKey> key, const char* file,
          uint32_t line);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  /// Takes over the registrations of another.
  Library(Library&&) = default;
  ~Library();

  /// Defines an operator from its schema.
  Library& def(std::string_view schema);
  /// Defines an operator with a CompositeImplicitAutograd kernel. Given only a name, it takes the
  /// schema from the function's signature.
  Library& def(std::string_view name_or_schema, CppFunction function);
  /// Adds a kernel under this library's key, or as a composite if it has none.
  Library& impl(std::string_view name, CppFunction function);
  /// Adds a kernel under `key`. A later kernel for the same key takes its place.
  Library& impl(std::string_view name, c10::DispatchKey key, CppFunction function);
  /// Adds a boxed kernel under this library's key for every operator that has none there.
  Library& fallback(CppFunction function);

 private:
  std::string qualified(std::string_view name) const;
  void add_kernel(const std::string& name, c10::DispatchKey key, CppFunction function);
  void citing_source(const std::function<void()>& registration) const;

  Kind kind_;
  std::string namespace_;
  std::optional<c10::DispatchKey> key_;
  const char* file_;
  uint32_t line_;
  std::vector<std::function<void()>> undo_;
};

namespace detail {

/// Runs the body of one of the macros below, and keeps its library for the life of the program.
struct LibraryBlock {
  LibraryBlock(Library::Kind kind, const char* ns, std::optional<c10::DispatchKey> key,
               const char* file, uint32_t line, void (*body)(Library&))
      : library(kind, ns, key, file, line) {
    body(library);
  }
  Library library;
};

}  // namespace detail
}  // namespace torch

/// \cond
#define TORCH_LIBRARY_BLOCK(kind, ns, key, m, id)                                 \
  static void C10_CONCATENATE(torch_library_body_, id)(::torch::Library&);        \
  static const ::torch::detail::LibraryBlock C10_CONCATENATE(torch_library_, id)( \
      ::torch::Library::kind, #ns, key, __FILE__, __LINE__,                       \
      C10_CONCATENATE(torch_library_body_, id));                                  \
  void C10_CONCATENATE(torch_library_body_,                                       \
                       id)(::torch::Library & m)  // NOLINT(*-macro-parentheses)
/// \endcond

/// Opens a block that defines the operators of the namespace `ns`, through the library `m`.
#define TORCH_LIBRARY(ns, m) TORCH_LIBRARY_BLOCK(DEF, ns, std::nullopt, m, __COUNTER__)
/// Opens a block that defines more of them.
#define TORCH_LIBRARY_FRAGMENT(ns, m) \
  TORCH_LIBRARY_BLOCK(FRAGMENT, ns, std::nullopt, m, __COUNTER__)
/// Opens a block that adds kernels under the dispatch key `key`.
#define TORCH_LIBRARY_IMPL(ns, key, m) \
  TORCH_LIBRARY_BLOCK(IMPL, ns, ::c10::DispatchKey::key, m, __COUNTER__)
/// Names a function as a kernel. PyTorch uses this to inline it; here it is the function itself.
#define TORCH_FN(function) function
