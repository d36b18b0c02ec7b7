/// \file
/// What a trace says about each tensor, storage and node, gathered so that questions can be asked.
#pragma once

#include <glass/Report.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Tape.h>
#include <glass/impl/TraceReader.h>

namespace at {
class Tensor;
}

namespace glass::impl {

/// What a storage is for. It holds for the storage's whole life.
enum class Role : uint8_t { Parameter, Gradient, OptimizerState, Activation, Temporary, Other };

/// Objects are named by their numbers, and 0 is none. The pointers are into History::events.
struct History {
  struct Tensor {
    const Value* state = nullptr;  ///< The TENSOR that last showed it, if any did.
    const Event* birth = nullptr;  ///< Null if it is older than the trace.
    const Event* maker = nullptr;  ///< The outermost call that returned it new.
    std::string label;
    int64_t storage = 0;
    int64_t alias_of = 0;
    int64_t base = 0;
    int64_t grad = 0;
    int64_t node = 0;  ///< Its `grad_fn`.
    bool is_alive = true;
  };
  struct Storage {
    const Event* birth = nullptr;
    const Event* death = nullptr;
    int64_t bytes = 0;
    int64_t first_tensor = 0;
    std::string device;
    Role role = Role::Other;  ///< A buffer counts as a parameter.
    bool is_leaf = false;     ///< Whether backward gives it a gradient.
    std::string name;         ///< The path of the parameter or buffer that it is, or is for.
    std::string key;          ///< For an optimizer's state, such as "exp_avg".
    std::string module;       ///< The module of that, or else the one that made it.
  };
  struct Node {
    std::string name;
    const Event* birth = nullptr;
    std::vector<int64_t> owners;      ///< The nodes that have an edge to it, or wrap it.
    std::vector<const Event*> saves;  ///< What it still holds.
    int64_t leaf = 0;                 ///< For an AccumulateGrad.
    bool is_alive = true;
  };

  explicit History(const Tape& tape);
  explicit History(Record record);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  /// The number of a tensor that the program holds. Throws if the trace has not seen it.
  int64_t find(const at::Tensor& tensor) const;
  /// The number of the tensor that was last given `label`. Throws if none was.
  int64_t find(std::string_view label) const;

  /// The events inside `event`, on its thread, in order.
  std::vector<const Event*> inside(const Event& event) const;
  /// The id that follows the last event inside `event`.
  size_t end_of(const Event& event) const { return ends_[event.id]; }
  /// The calls and running nodes around `event`, the outermost first.
  std::vector<const Event*> callers(const Event& event) const;
  /// The innermost event of this kind around `event`, or null.
  const Event* around(const Event& event, std::string_view kind) const;
  /// The operator that the program or a node called, and that led to `event`. Null if none did.
  const Event* outermost_op(const Event& event) const;
  /// The user's line that led to `event`. In backward, it is the line that recorded the node.
  Place site_of(const Event& event) const;
  /// A finding that points at `event`, with its module and its line.
  Finding finding_at(const Event& event, std::string kind) const;
  /// Such as "aten::addmm (in aten::linear)" or "aten::div.Tensor (in SqrtBackward0)".
  std::string op_name(const Event& op) const;
  /// Such as " at train.py:12", for the user's line that led to `event`; empty if it is not known.
  std::string at_site(const Event& event) const;
  /// Such as `tensor #4 "loss" Float[]`.
  std::string tensor_name(int64_t number) const;
  /// Such as "made by aten::exp at train.py:12", or "older than the trace", given its birth.
  std::string origin(const Event* birth) const;
  /// Whether the layer with this name was recorded.
  bool has_layer(std::string_view name) const;
  /// Why an answer that needs these layers may be incomplete, in a sentence for each reason.
  std::vector<std::string> caveats(std::initializer_list<std::string_view> needed) const;
  /// The same as lines of text.
  std::string caveat(std::initializer_list<std::string_view> needed) const;

  std::vector<Event> events;
  Provenance provenance;
  std::map<int64_t, Tensor> tensors;
  std::map<int64_t, Storage> storages;
  std::map<int64_t, Node> nodes;

 private:
  void gather();
  void note(const Event& event);
  void note_state(const Value& state);
  void note_results(const Event& op);
  void note_node(const Event& event);
  void note_storage(const Event& event);
  void assign_roles();

  std::vector<size_t> ends_;
  std::optional<Decoder> numbers_;  // Only of a tape, whose tensors the program may still hold.
};

/// Such as " in GPT.h.2.mlp at train.py:12", with as much of that as is known.
std::string place_text(const Finding& finding);

}  // namespace glass::impl
