/// \file
/// The data flow of a trace: which call wrote each value, and which calls read it.
///
/// It follows memory and not tensors. A view therefore needs no entry, and a write through one
/// reaches whoever reads those elements later. The calls are the primitive operators, which are
/// the same ones that a dispatch mode sees in PyTorch.
#pragma once

#include <glass/impl/History.h>

namespace glass::impl {

/// The calls and results are in the order in which they happened, and are named by their indices.
struct Flow {
  static constexpr size_t kNone = SIZE_MAX;

  struct Input {
    std::string_view name;        ///< The argument's.
    const Value* tensor;          ///< A TENSOR.
    std::vector<size_t> writers;  ///< The results that lie in it. None for a plain number.
  };
  struct Call {
    const Event* op;
    std::vector<Input> inputs;  ///< Only those whose values it reads.
    std::vector<size_t> results;
  };
  struct Result {
    size_t call;          ///< kNone if it is given: a weight, a batch, or data from the program.
    const Event* event;   ///< Its operator, or for a given one, the first that read it.
    const Value* tensor;  ///< A TENSOR.
    std::vector<size_t> readers{};  ///< Calls.
    bool is_overwritten = false;
  };

  explicit Flow(const History& history);

  /// Calls `visit` with each result that `result` was computed from.
  void for_each_source(size_t result, c10::function_ref<void(size_t)> visit) const;
  /// Calls `visit` with each result that was computed from `result`.
  void for_each_user(size_t result, c10::function_ref<void(size_t)> visit) const;

  std::vector<Call> calls;
  std::vector<Result> results;
};

/// Whether the trace has the statistics of a TENSOR's values.
bool is_measured(const Value& tensor);
/// Whether a TENSOR is of a real or complex floating-point dtype.
bool is_floating(const Value& tensor);
/// Such as "Float[2, 3]: 1 NaN, the rest from -0.5 to 2".
std::string contents_text(const Value& tensor);
/// The arguments of `op` that are not tensors, such as "dim=1, eps=1e-05".
std::string options_text(const Event& op);

}  // namespace glass::impl
