/// \file
/// Tells a launch which operator it belongs to, and what memory that operator touches.
///
/// A kernel's arguments are bare pointers, but a schema says which tensors an operator reads and
/// which it writes. So the dispatcher opens a scope around each call on an accelerator, and every
/// launch inside is taken to read or write those tensors, and to write whatever has been allocated
/// since the scope opened. An operator that launches nothing, such as `empty`, touches nothing.
#pragma once

#include <c10/device/RaceChecker.h>
#include <c10/util/FunctionRef.h>

namespace c10::impl {

/// Lives on the stack of the thread that calls the operator. Scopes nest.
class OperatorScope {
 public:
  using ListArguments = function_ref<std::vector<races::Access>()>;

  /// `name` must outlive the queued work. `arguments` is called only if the checker is on.
  OperatorScope(std::string_view name, ListArguments arguments);
  OperatorScope(const OperatorScope&) = delete;
  OperatorScope& operator=(const OperatorScope&) = delete;
  ~OperatorScope();

  /// The outermost operator that this thread is in; empty if there is none.
  static std::string_view current_name();
  /// A backend calls this just before it queues work. Throws if the checker finds a race.
  static void before_launch(const Stream& stream);

  /// An allocator calls these two.
  static void note_allocation(const void* address, size_t bytes);
  static void note_free(const void* address);

 private:
  std::string_view name_;
  ListArguments arguments_;
  std::vector<Region> allocated_;
  OperatorScope* outer_;
};

}  // namespace c10::impl
