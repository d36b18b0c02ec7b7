/// \file
/// Finds operators by name, and calls them.
///
///     static const auto op = c10::Dispatcher::singleton()
///                                .findSchemaOrThrow("demo::blend", "")
///                                .typed<Tensor(const Tensor&, double)>();
///     return op.call(x, 0.5);
///
/// Finding takes a lock and a hash, so do it once. Calling takes neither, and is safe on any
/// thread. See \ref book_dispatcher.
///
/// In PyTorch: ATen/core/dispatch/Dispatcher.h.
#pragma once

#include <ATen/core/dispatch/Call.h>
#include <ATen/core/dispatch/InferSchema.h>

namespace c10 {

template <class Signature>
class TypedOperatorHandle;

/// Refers to one overload of an operator. It is a pointer, and cheap to copy.
class OperatorHandle {
 public:
  /// \cond
  explicit OperatorHandle(const impl::OperatorEntry& entry) : entry_(&entry) {}
  /// \endcond

  /// Its schema.
  const FunctionSchema& schema() const { return entry_->schema(); }
  /// Its name.
  const OperatorName& operator_name() const { return schema().operator_name(); }
  /// Whether a kernel was registered under exactly this key.
  bool hasKernelForDispatchKey(DispatchKey key) const;
  /// Whether it has this tag.
  bool hasTag(at::Tag tag) const;
  /// A line for each column of its table, saying what fills it.
  std::string dumpComputedTable() const;

  /// A handle for unboxed calls. Throws unless its kernels have exactly this signature.
  template <class Signature>
  TypedOperatorHandle<Signature> typed() const {
    check_signature(typeid(Signature), impl::schema_of(static_cast<Signature*>(nullptr)));
    return TypedOperatorHandle<Signature>(*entry_);
  }

  /// Calls it with the top of `stack`, which must hold every argument, and leaves the results
  /// there.
  void callBoxed(Stack* stack) const;
  /// The same, for a stack held by reference.
  void callBoxed(Stack& stack) const { callBoxed(&stack); }
  /// Passes a boxed call on to the first of `keys`.
  void redispatchBoxed(DispatchKeySet keys, Stack* stack) const;

  /// Internal: its row of the dispatcher.
  const impl::OperatorEntry& entry() const { return *entry_; }

  /// Whether both refer to one overload.
  bool operator==(const OperatorHandle&) const = default;

 protected:
  const impl::OperatorEntry* entry_;  ///< Never freed.

 private:
  void check_signature(const std::type_info& type, const std::string& inferred) const;
  ArrayRef<IValue> arguments_on(const Stack& stack) const;
};

/// An OperatorHandle whose C++ signature has been checked.
template <class Result, class... Args>
class TypedOperatorHandle<Result(Args...)> : public OperatorHandle {
 public:
  /// Calls it.
  Result call(Args... args) const {
    return impl::call<Result, Args...>(*entry_, std::forward<Args>(args)...);
  }
  /// Passes a call on to the first of `keys`.
  Result redispatch(DispatchKeySet keys, Args... args) const {
    return impl::redispatch<Result, Args...>(*entry_, entry_->without_fallthroughs(keys),
                                             std::forward<Args>(args)...);
  }

 private:
  friend class OperatorHandle;
  explicit TypedOperatorHandle(const impl::OperatorEntry& entry) : OperatorHandle(entry) {}
};

/// The public face of the table of all operators.
class Dispatcher {
 public:
  /// The only one.
  static Dispatcher& singleton();

  /// The operator with this name, if a schema has been registered for it.
  std::optional<OperatorHandle> findSchema(const OperatorName& name) const;
  /// The operator with this name. The error for one that is missing lists its other overloads.
  OperatorHandle findSchemaOrThrow(const char* name, const char* overload_name) const;
  /// The names of all operators, sorted.
  std::vector<OperatorName> getAllOpNames() const;

  /// The same as OperatorHandle::callBoxed().
  void callBoxed(const OperatorHandle& op, Stack* stack) const { op.callBoxed(stack); }
  /// The same as OperatorHandle::redispatchBoxed().
  void redispatchBoxed(const OperatorHandle& op, DispatchKeySet keys, Stack* stack) const {
    op.redispatchBoxed(keys, stack);
  }

 private:
  Dispatcher() = default;
};

}  // namespace c10
