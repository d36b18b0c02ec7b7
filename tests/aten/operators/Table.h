/// \file
/// Reads table.txt, whose head explains a row, and turns a row into a boxed call.
#pragma once

#include <tests/support/Support.h>

#include <map>

namespace torch::test {

/// One line of the table.
struct Row {
  int line;
  std::string name;  ///< Such as "add.Tensor".
  Strings arguments;
  std::string result_dtypes;  ///< A letter for each of kAllDtypes.
  std::string checks;
  Strings checksums;
  Device device = kCPU;  ///< Where its tensors go.

  /// The dtype of the first result, if PyTorch takes inputs of `dtype`.
  std::optional<ScalarType> result_dtype(ScalarType dtype) const;
  /// The last of kAllDtypes that PyTorch takes.
  ScalarType widest_dtype() const;
  bool has_check(char letter) const { return checks.find(letter) != std::string::npos; }
  OperatorHandle op() const;
};

std::ostream& operator<<(std::ostream& out, const Row& row);

const std::vector<Row>& table();

/// What the `*` and `n` among a row's sizes stand for.
enum class Shape : uint8_t { Full, Empty, ZeroDim };
inline constexpr Shape kShapes[] = {Shape::Full, Shape::Empty, Shape::ZeroDim};

/// The arguments of one call, by name.
struct Call {
  Call(const Row& row, ScalarType dtype, Shape shape);

  /// The same call with `change` applied to each tensor.
  Call with(const std::function<Tensor(const Tensor&)>& change) const;
  /// All its tensors, in the order in which with() visits them.
  std::vector<Tensor> tensors() const;
  /// Seeds the generator and calls `op`. A result that is a number comes as a 0-dim tensor.
  /// With `decomposed`, it calls the operator's decomposition, and not the dispatcher.
  std::vector<Tensor> run(const OperatorHandle& op, bool decomposed = false) const;

  std::map<std::string, IValue> arguments;
  std::vector<Tensor> differentiable;  ///< The tensors that gradients are checked at.
};

/// The in-place or out= form of `op`, if it has one.
std::optional<OperatorHandle> other_form(const OperatorHandle& op, bool in_place);

}  // namespace torch::test
