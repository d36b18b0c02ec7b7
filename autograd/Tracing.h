/// \file
/// What autograd tells a trace. Each function is called only while tracing, and `place` is where.
#pragma once

#include <autograd/Node.h>
#include <c10/trace/Recorder.h>

namespace torch::autograd::impl {

using Place = c10::impl::trace::Source;

C10_ALWAYS_INLINE bool is_traced() {
  return c10::impl::trace::enabled(c10::impl::trace::Layer::Autograd);
}

inline c10::impl::trace::Identity identity_of(const Node& node) {
  return {c10::impl::trace::Identity::Of::Node, &node};
}

/// `node` has become the history of `result`.
C10_COLD void report_node(const Node& node, const Variable& result, Place place = Place::here());
/// One event for each tensor that `node` has saved.
C10_COLD void report_saved(Node& node, Place place = Place::here());
C10_COLD void report_unsaved(const Node& node, Place place = Place::here());
C10_COLD void report_node_freed(const Node& node, Place place = Place::here());
C10_COLD void report_view(const Variable& view, const Variable& base, Place place = Place::here());
C10_COLD void report_grad(const Variable& leaf, const Variable& grad, const char* how,
                          Place place = Place::here());

c10::impl::trace::Entry describe_pass(c10::ArrayRef<Edge> roots, size_t nodes,
                                      Place place = Place::here());
c10::impl::trace::Entry describe_run(const Node& node, const variable_list& grads,
                                     Place place = Place::here());

}  // namespace torch::autograd::impl
