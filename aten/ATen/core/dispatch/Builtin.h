/// \file
/// The rows of the generated tables, through which our own operators are registered.
///
/// torch::Library parses a schema and checks each kernel against it. The generator has done both
/// already, so start-up only copies pointers.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/core/enum_tag.h>

#include <span>
#include <typeinfo>

namespace c10 {

class OperatorHandle;
class IValue;

namespace impl {

class OperatorEntry;
struct KernelFunction;

struct BuiltinOperator {
  const char* schema;
  const std::type_info* signature;
  /// Calls an unboxed kernel of that signature with the top of a stack.
  void (*adapter)(const KernelFunction&, const OperatorHandle&, DispatchKeySet,
                  std::vector<IValue>*);
  at::impl::TagSet tags;
};

struct BuiltinKernel {
  uint16_t row;  ///< Of its operator, within the family.
  DispatchKey key;
  bool takes_keys;
  void (*function)();
};

/// Makes the entries of one family, in the order of its table.
OperatorEntry* add_builtin_operators(std::span<const BuiltinOperator> rows);
void add_builtin_kernels(OperatorEntry* family, std::span<const BuiltinKernel> rows);
void add_decomposition(OperatorEntry* family, size_t row, void (*function)());

}  // namespace impl
}  // namespace c10
