/// \file
/// Says which module and which phase each event belongs to.
///
/// Forward, that is the module around it. No module is running during the backward pass, but each
/// node was recorded by one, and the trace has the node's number at both times. See \ref
/// book_tracing.
#pragma once

#include <glass/impl/Inference.h>

namespace glass::impl {

class Attribution {
 public:
  enum class Phase : uint8_t { Forward, Backward, Optimizer };

  /// Is given every event, in order. `callers` are those of its site, if that is in C++.
  void learn(const Event& event, const std::vector<Caller>& callers);
  /// Is called once they have all been given, and before any question.
  void conclude(const Asides& asides);

  /// Empty if it belongs to none.
  const std::string& module_of(size_t event) const { return *paths_[rows_[event].module]; }
  Phase phase_of(size_t event) const { return rows_[event].phase; }

 private:
  // Where an event gets its module from.
  enum class From : uint8_t { Parent, Itself, Node, Enqueue };
  struct Row {
    int64_t parent = -1;
    int64_t key = 0;     // For Node, its number; for Enqueue, that event.
    int64_t scope = -1;  // The innermost `module` event around it, or itself.
    uint32_t module = 0;
    From from = From::Parent;
    Phase phase = Phase::Forward;
    bool is_in_call =
        false;  // Whether it is, or is in, an operator, a pass or an optimizer's step.
  };

  uint32_t index_of(const std::string& path);
  void note_deed(const Event& event, const Row& outer, const std::vector<Caller>& callers);

  std::vector<Row> rows_;
  std::map<std::string, uint32_t> indices_{{"", 0}};
  std::vector<const std::string*> paths_{&indices_.begin()->first};
  std::unordered_map<int64_t, size_t> recorded_at_;  // The `node` event of each node.
  std::unordered_map<int64_t, int64_t> leaves_;      // The tensor of each AccumulateGrad.
  std::map<std::pair<std::string, int64_t>, size_t> enqueues_;
  std::map<std::pair<uint32_t, int64_t>, std::vector<Deed>> deeds_;  // By thread and scope.
};

}  // namespace glass::impl
