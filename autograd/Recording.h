/// \file
/// The steps that the generated autograd kernels are made of.
///
/// In PyTorch: torch/csrc/autograd/VariableTypeUtils.h and functions/utils.h.
#pragma once

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/ivalue.h>
#include <autograd/SavedVariable.h>
#include <autograd/Tracing.h>
#include <autograd/Views.h>
#include <c10/core/GradMode.h>

#include <algorithm>

namespace torch::autograd::impl {

using namespace at;
using Indices = List<std::optional<Tensor>>;

inline bool requires_gradient(const Tensor& tensor) { return tensor.requires_grad(); }
inline bool requires_gradient(const std::optional<Tensor>& tensor) {
  return tensor && tensor->requires_grad();
}
inline bool requires_gradient(TensorList tensors) {
  return std::ranges::any_of(tensors, &Tensor::requires_grad);
}
inline bool requires_gradient(const Indices& /*indices*/) { return false; }

/// Whether a call with these arguments leaves a node.
template <class... Inputs>
bool should_record(const Inputs&... inputs) {
  return (requires_gradient(inputs) || ...) && GradMode::is_enabled();
}

void link_input(Node& node, const Tensor& input);
void link_input(Node& node, const std::optional<Tensor>& input);
void link_input(Node& node, TensorList inputs);
inline void link_input(Node& /*node*/, const Indices& /*indices*/) {}

/// Gives `node` an edge for each input.
template <class... Inputs>
void link_inputs(Node& node, const Inputs&... inputs) {
  (link_input(node, inputs), ...);
}

/// Makes `result` the next result of `node`. Only a real one gets a history.
void set_history(const Tensor& result, c10::intrusive_ptr<Node> node);
void set_history(const variable_list& results, const c10::intrusive_ptr<Node>& node);

[[noreturn]] void refuse_out_form();
[[noreturn]] void refuse_unrecorded_write();

bool any_defined(const variable_list& grads);

/// Bumps the version of a tensor once a write to it has succeeded.
class WriteCounter {
 public:
  WriteCounter(const Tensor& written, const char* writer);
  WriteCounter(const WriteCounter&) = delete;
  WriteCounter& operator=(const WriteCounter&) = delete;
  ~WriteCounter();

 private:
  const Tensor& written_;
  const char* writer_;
  int exceptions_;
};

/// The same for each tensor of a list.
class ListWriteCounter {
 public:
  ListWriteCounter(TensorList written, const char* writer);
  ListWriteCounter(const ListWriteCounter&) = delete;
  ListWriteCounter& operator=(const ListWriteCounter&) = delete;
  ~ListWriteCounter();

 private:
  TensorList written_;
  const char* writer_;
  int exceptions_;
};

/// A copy of `self` for backward, which needs the elements that a write is about to replace.
Tensor copy_before_write(const Tensor& self);

/// The node of an operator that has no formula. It fails only if backward reaches it.
struct NotImplemented final : Node {
  explicit NotImplemented(std::string name) : operator_name(std::move(name)) {}
  std::string name() const override { return "NotImplemented"; }
  variable_list apply(variable_list&& grads) override;

  std::string operator_name;
};

/// The node of a write that takes nothing from the old elements, so that their gradient is zero.
struct Overwritten final : Node {
  explicit Overwritten(const char* name) : node_name(name) {}
  std::string name() const override { return node_name; }
  variable_list apply(variable_list&& grads) override;

  const char* node_name;
};

/// The index tensors that a node saves.
class SavedIndices {
 public:
  SavedIndices() = default;
  SavedIndices(const Indices& indices, bool is_output);

  Indices unpack(Node* owner) const;
  void visit(const char* name, SavedVisitor visitor);

 private:
  std::vector<SavedVariable> saved_;
};

/// Owns an `int[]?` argument.
struct SavedOptionalInts {
  operator OptionalIntArrayRef() const { return list ? OptionalIntArrayRef(*list) : std::nullopt; }

  std::optional<DimVector> list;
};

/// Copies a borrowed argument into the member of a node that owns it.
template <class Member, class Argument>
void keep(Member& member, Argument&& argument) {
  member = Member(std::forward<Argument>(argument));
}
inline void keep(SavedOptionalInts& member, OptionalIntArrayRef argument) {
  if (argument) member.list.emplace(*argument);
}

/// Shows a member of a node to `visitor`, if it is of a type that can be boxed.
template <class Member>
C10_COLD void show(FactVisitor visitor, const char* name, const Member& member) {
  if constexpr (std::same_as<Member, DimVector>) {
    visitor(name, IntArrayRef(member));
  } else if constexpr (std::same_as<Member, SavedOptionalInts>) {
    visitor(name, member.list ? IValue(IntArrayRef(*member.list)) : IValue());
  } else if constexpr (std::convertible_to<Member, IValue>) {
    visitor(name, member);
  }
}

}  // namespace torch::autograd::impl
