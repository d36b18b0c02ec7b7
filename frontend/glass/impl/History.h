/// \file
/// What a trace says about each tensor, storage and node, gathered so that questions can be asked.
#pragma once

#include <glass/impl/Decoder.h>
#include <glass/impl/Tape.h>

namespace at {
class Tensor;
}

namespace glass::impl {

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
  };
  struct Node {
    std::string name;
    std::vector<int64_t> owners;      ///< The nodes that have an edge to it, or wrap it.
    std::vector<const Event*> saves;  ///< What it still holds.
    int64_t leaf = 0;                 ///< For an AccumulateGrad.
    bool is_alive = true;
  };

  explicit History(const Tape& tape);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  /// The number of a tensor that the program holds. Throws if the trace has not seen it.
  int64_t find(const at::Tensor& tensor) const;
  /// The number of the tensor that was last given `label`. Throws if none was.
  int64_t find(std::string_view label) const;

  /// The events inside `event`, on its thread, in order.
  std::vector<const Event*> inside(const Event& event) const;
  /// The calls and running nodes around `event`, the outermost first.
  std::vector<const Event*> callers(const Event& event) const;
  /// Such as " at train.py:12", for the user's line that led to `event`; empty if it is not known.
  std::string at_site(const Event& event) const;
  /// Such as `tensor #4 "loss" Float[]`.
  std::string tensor_name(int64_t number) const;
  /// Such as "made by aten::exp at train.py:12", or "older than the trace", given its birth.
  std::string origin(const Event* birth) const;
  /// A line that says why an answer that needs these layers may be incomplete, or nothing.
  std::string caveat(std::initializer_list<c10::impl::trace::Layer> needed) const;

  std::vector<Event> events;
  std::map<int64_t, Tensor> tensors;
  std::map<int64_t, Storage> storages;
  std::map<int64_t, Node> nodes;

 private:
  void note(const Event& event);
  void note_state(const Value& state);
  void note_results(const Event& op);
  void note_node(const Event& event);

  const Tape& tape_;
  Decoder numbers_;
};

}  // namespace glass::impl
