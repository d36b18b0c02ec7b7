#include <ATen/ExpandUtils.h>
#include <ATen/core/Detach.h>
#include <ATen/ops/views.h>
#include <ATen/transforms/Transform.h>
#include <autograd/AccumulateGrad.h>
#include <autograd/AnomalyMode.h>
#include <autograd/Callbacks.h>
#include <autograd/Engine.h>
#include <autograd/Hooks.h>
#include <autograd/Streams.h>
#include <autograd/Tracing.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/Deferred.h>
#include <c10/util/Interrupt.h>

#include <memory_resource>
#include <queue>
#include <unordered_map>

namespace torch::autograd::impl {
namespace {

// Formulas may leave broadcasting and promotion to be undone here, once for all of them.
Variable conform(Variable gradient, const InputMetadata& wanted) {
  if (gradient.sizes() != wanted.sizes) {
    TORCH_CHECK(at::is_expandable_to(wanted.sizes, gradient.sizes()), "a gradient has sizes ",
                gradient.sizes(), ", but is for a tensor with sizes ", wanted.sizes);
    if (gradient.is_sparse())
      gradient = wanted.sizes.empty() ? gradient.sum() : gradient.to_dense();
    gradient = at::sum_to(std::move(gradient), wanted.sizes);
  }
  if (gradient.scalar_type() != wanted.dtype) {
    // A real input can move only along the real axis. See Note [Complex gradients].
    if (gradient.is_complex() && !isComplexType(wanted.dtype)) gradient = at::real(gradient);
    gradient = gradient.to(wanted.dtype);
  }
  if (gradient.device() != wanted.device) {
    TORCH_CHECK(gradient.dim() == 0, "a gradient is on ", gradient.device(),
                ", but is for a tensor on ", wanted.device);
    gradient = gradient.to(wanted.device);
  }
  return gradient;
}

void accumulate(Variable& sum, Variable term, bool may_overwrite) {
  if (!sum.defined()) {
    sum = std::move(term);
  } else if (may_overwrite && !c10::GradMode::is_enabled() && sum.is_non_overlapping_and_dense() &&
             is_sole_owner(sum) && !at::impl::is_watched(sum) && !at::impl::is_wrapper(term) &&
             at::impl::innermost_transform() == nullptr) {
    // A dispatch mode is shown no write, since it may keep or replay what an operator returned.
    sum.add_(term);
  } else {
    sum = sum_of_gradients(sum, term);
  }
}

std::string describe_step(const Node& node) {
  const bool has_site = node.hooks() != nullptr && !node.hooks()->site.empty();
  return "while running the backward node " + node.name() +
         (has_site ? ", which was recorded at:\n" + node.hooks()->site : "");
}

// [compiled]
// The operators of a node that compiled code made are put off and fused, wherever backward is
// called. They stay put off from one such node to the next, and none is once the pass has ended.
class CompiledSteps {
 public:
  CompiledSteps() = default;
  CompiledSteps(const CompiledSteps&) = delete;
  CompiledSteps& operator=(const CompiledSteps&) = delete;
  ~CompiledSteps() {
    c10::impl::set_in_compiled_code(is_inside_);
    if (has_entered_) c10::impl::run_deferred_while_unwinding();
  }

  void enter(const Node& node) {
    if (C10_LIKELY(!has_entered_ && !node.is_compiled()) || is_inside_) return;
    // A leaf's node belongs to no call. It comes straight after the last node that feeds it.
    if (dynamic_cast<const AccumulateGrad*>(&node) != nullptr) return;
    has_entered_ = true;
    c10::impl::set_in_compiled_code(node.is_compiled());
  }

  void finish() {
    if (std::exchange(has_entered_, false)) c10::impl::run_deferred("the backward pass ends");
  }

 private:
  bool is_inside_ = c10::impl::is_in_compiled_code();
  bool has_entered_ = false;
};
// [compiled]

class GraphTask;
C10_FAST_TLS GraphTask* current_task = nullptr;

class GraphTask {
 public:
  explicit GraphTask(BackwardRequest request)
      : request_(std::move(request)), outer_(current_task), captured_(request_.targets.size()) {
    count_dependencies();
    if (!request_.targets.empty()) mark_needed_nodes();
    current_task = this;
  }
  GraphTask(const GraphTask&) = delete;
  GraphTask& operator=(const GraphTask&) = delete;
  ~GraphTask() { current_task = outer_; }

  // [run]
  variable_list run() {
    const c10::impl::trace::Span span(
        [&] { return describe_pass(request_.roots, states_.size()); });
    const c10::AutoGradMode mode(request_.create_graph);
    for (size_t i = 0; i < request_.roots.size(); ++i)
      send(request_.roots[i], links_[i], std::move(request_.gradients[i]));
    while (!ready_.empty()) {
      c10::impl::check_for_interrupt();
      State& state = states_[ready_.top().second];
      ready_.pop();
      try {
        compiled_.enter(*state.node);
        evaluate(state);
      } catch (c10::Error& error) {
        error.add_context(describe_step(*state.node));
        throw;
      } catch (...) {
        // Other people's exceptions have no room for more text.
        if (AnomalyMode::is_enabled()) TORCH_WARN("an error arose ", describe_step(*state.node));
        throw;
      }
    }
    compiled_.finish();
    streams_.join(captured_);
    run_final_callbacks();
    return std::move(captured_);
  }
  // [run]

  bool wants(const Node& node) const {
    if (request_.targets.empty()) return true;
    const auto found = numbers_.find(&node);
    return found == numbers_.end() || states_[found->second].is_wanted();
  }
  bool reaches(const Node& node) const { return numbers_.contains(&node) && wants(node); }
  bool has_targets() const { return !request_.targets.empty(); }
  std::shared_ptr<void>& notes() { return notes_; }
  bool is_nested() const { return outer_ != nullptr; }
  void queue_final_callback(std::function<void()> callback) {
    GraphTask* outermost = this;
    while (outermost->is_nested()) outermost = outermost->outer_;
    outermost->final_callbacks_.push_back(std::move(callback));
  }

 private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  struct State {
    bool is_wanted() const { return runs || !captures.empty() || is_only_root; }

    Node* node;               // The roots keep it alive.
    uint32_t first_link = 0;  // Where in links_ its edges start.
    uint32_t awaited = 0;     // How many gradients have still to arrive.
    bool runs = true;
    bool is_only_root = false;  // As in PyTorch, its hooks run even if it leads to no target.
    variable_list inputs{};
    std::vector<uint32_t> captures{};  // The targets that are inputs of this node.
  };

  void count_dependencies() {
    const auto follow = [&](const Edge& edge) {
      if (!edge.is_valid()) return links_.push_back(kNowhere);
      const auto [place, is_new] = numbers_.try_emplace(edge.function.get(), states_.size());
      if (is_new) states_.push_back({edge.function.get()});
      ++states_[place->second].awaited;
      links_.push_back(place->second);
    };
    for (const Edge& root : request_.roots) follow(root);
    for (size_t i = 0; i < states_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      states_[i].first_link = static_cast<uint32_t>(links_.size());
      for (const Edge& edge : states_[i].node->next_edges()) follow(edge);
    }
  }

  c10::ArrayRef<uint32_t> links_of(const State& state) const {
    return {links_.data() + state.first_link, state.node->num_outputs()};
  }

  // Leaves `runs` set only where it is needed for a gradient to reach a target.
  void mark_needed_nodes() {
    // List the nodes so that each comes after all that send to it.
    std::vector<uint32_t> order;
    std::vector<uint32_t> arrived(states_.size());
    const auto arrive = [&](uint32_t link) {
      if (link != kNowhere && ++arrived[link] == states_[link].awaited) order.push_back(link);
    };
    for (size_t i = 0; i < request_.roots.size(); ++i) arrive(links_[i]);
    for (size_t i = 0; i < order.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      states_[order[i]].runs = false;
      for (const uint32_t link : links_of(states_[order[i]])) arrive(link);
    }

    // A target's gradient is captured on arrival. Its node runs only if that is to fill a `.grad`.
    for (uint32_t i = 0; i < request_.targets.size(); ++i) {
      const auto found = numbers_.find(request_.targets[i].function.get());
      if (found == numbers_.end()) continue;
      State& state = states_[found->second];
      state.captures.push_back(i);
      state.runs = !request_.returns_gradients;
    }
    if (request_.roots.size() == 1) states_[0].is_only_root = true;

    // A node runs if it sends to one that is wanted. From the end, those are all decided already.
    for (size_t i = order.size(); i-- > 0;) {
      State& state = states_[order[i]];
      for (const uint32_t link : links_of(state))
        state.runs |= link != kNowhere && states_[link].is_wanted();
    }
  }

  void send(const Edge& edge, uint32_t link, Variable gradient) {
    if (link == kNowhere || !states_[link].is_wanted()) return;
    State& state = states_[link];
    state.inputs.resize(state.node->num_inputs());
    if (gradient.defined()) {
      const InputMetadata& wanted = state.node->input_metadata(edge.input_nr);
      gradient = conform(std::move(gradient), wanted);
      std::optional<OnStreamsOf> on_consumer;
      if (C10_UNLIKELY(wanted.device.is_accelerator())) {
        streams_.hand_over(gradient, *state.node);
        on_consumer.emplace(*state.node);
      }
      accumulate(state.inputs[edge.input_nr], std::move(gradient), !streams_.have_crossed());
    }
    if (--state.awaited == 0) ready_.emplace(state.node->sequence_nr(), link);
  }

  void evaluate(State& state) {
    Node& node = *state.node;
    const OnStreamsOf as_in_forward(node);
    variable_list inputs = std::move(state.inputs);
    run_tensor_hooks(node, inputs);
    if (request_.returns_gradients) {
      for (const uint32_t i : state.captures) captured_[i] = inputs[request_.targets[i].input_nr];
    }
    if (!state.runs) return;

    const c10::impl::trace::Span span([&] { return describe_run(node, inputs); });
    variable_list outputs = run_with_hooks(node, std::move(inputs));
    TORCH_CHECK(outputs.size() == node.num_outputs(), "the node gave ", outputs.size(),
                " gradients for ", node.num_outputs(), " inputs");
    if (C10_UNLIKELY(AnomalyMode::is_enabled())) check_for_anomaly(outputs);
    if (!request_.keep_graph) node.release_variables();
    for (size_t i = 0; i < outputs.size(); ++i)
      send(node.next_edges()[i], links_of(state)[i], std::move(outputs[i]));
  }

  // A callback may queue another.
  void run_final_callbacks() {
    while (!final_callbacks_.empty()) {
      for (const auto& callback : std::exchange(final_callbacks_, {})) callback();
    }
  }

  BackwardRequest request_;
  GraphTask* outer_;  // A node may itself call backward.
  variable_list captured_;
  std::shared_ptr<void> notes_;
  std::vector<std::function<void()>> final_callbacks_;
  PassStreams streams_;
  CompiledSteps compiled_;
  // Indices into states_. Abseil's table would not survive an allocation that fails as it grows.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Node*, uint32_t> numbers_{&arena_};
  std::vector<State> states_;
  std::vector<uint32_t> links_;  // For each root, and then each edge, the state that it leads to.
  std::priority_queue<std::pair<uint64_t, uint32_t>> ready_;
};

}  // namespace

variable_list run_backward(BackwardRequest request) { return GraphTask(std::move(request)).run(); }

bool is_wanted_by_current_pass(const Node& node) {
  return current_task == nullptr || current_task->wants(node);
}

bool is_reached_by_current_pass(const Node& node) {
  return current_task != nullptr && current_task->reaches(node);
}

bool current_pass_has_targets() { return current_task != nullptr && current_task->has_targets(); }

bool is_in_backward() { return current_task != nullptr; }

bool is_current_pass_nested() { return current_task != nullptr && current_task->is_nested(); }

void queue_final_callback(std::function<void()> callback) {
  TORCH_CHECK(current_task != nullptr, "this thread is not running a backward pass");
  current_task->queue_final_callback(std::move(callback));
}

std::shared_ptr<void>& notes_of_current_pass() {
  TORCH_CHECK(current_task != nullptr, "this thread is not running a backward pass");
  return current_task->notes();
}

}  // namespace torch::autograd::impl
