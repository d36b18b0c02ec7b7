/// \file
/// Works out which of a C++ program's own modules made a call, since they cannot say.
///
/// Three things are known. The library's modules report their calls, with their paths. Each call
/// has the first few functions on its stack. And each parameter has an owner.
///
/// 1. If the stack has a method of a module's class, the call is that of an instance of the class:
///    the only one, or the one that owns an argument, or the one around the reported call before it
///    or after it. Where those are two, as between two blocks, the place in the method decides. The
///    first block shows which places come before its children, and the last which come after.
/// 2. Otherwise, a call belongs to the owner of an argument.
/// 3. Otherwise, it belongs to the lowest module above the reported calls before and after it.
///
/// Nothing is inferred across a backward pass, an optimizer's step or a new start of the model. See
/// Note [Who reports a call] and \ref book_tracing.
#pragma once

#include <glass/impl/Asides.h>
#include <glass/impl/Places.h>

namespace glass::impl {

/// Something that a thread did directly inside one reported call of a module, or outside all.
struct Deed {
  enum class Kind : uint8_t { Operator, Module, Barrier };

  Kind kind;
  size_t event;
  std::string path{};  ///< That of a Module. For an Operator it is inferred, and may stay empty.
  std::vector<Caller> callers{};
  std::vector<int64_t> arguments{};  ///< The numbers of an Operator's tensors.
};

/// Fills in the paths of the operators among `deeds`, which are in order.
void infer_modules(std::vector<Deed>& deeds, const Asides& asides);

/// Whether `path` is `above`, or that of a module below it.
bool is_within(std::string_view path, std::string_view above);

}  // namespace glass::impl
