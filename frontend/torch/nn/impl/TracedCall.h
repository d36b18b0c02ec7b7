/// \file
/// Tells a trace that a module is running, and where in its tree it is.
///
/// Note [Who reports a call]
/// `module->forward(x)` is a plain call, with nothing in between that could report it. So the
/// library's own modules do so at the top of their `forward`, and a container does for whatever it
/// calls. The reader of the trace infers the rest; see glass/impl/Inference.h.
///
/// A module does not know its parent, so a table beside the modules holds the links upward.
#pragma once

#include <c10/trace/Layers.h>
#include <c10/trace/Recorder.h>

#include <string>

namespace torch::nn {

class Module;

namespace impl {

/// Lasts for one call of a module.
class TracedCall {
 public:
  C10_ALWAYS_INLINE explicit TracedCall(
      const Module& module, c10::impl::trace::Source source = c10::impl::trace::Source::here()) {
    if (c10::impl::trace::enabled(c10::impl::trace::kModuleLayer)) open(module, source);
  }
  TracedCall(const TracedCall&) = delete;
  TracedCall& operator=(const TracedCall&) = delete;
  C10_ALWAYS_INLINE ~TracedCall() {
    if (C10_UNLIKELY(module_ != nullptr)) close();
  }

 private:
  C10_COLD void open(const Module& module, c10::impl::trace::Source source);
  void close();

  const Module* module_ = nullptr;  // Null unless the call is reported.
  const TracedCall* outer_ = nullptr;
  const char* path_ = nullptr;
  c10::impl::trace::Span span_;
};

/// Reports the tree that `module` is in, with the roles of its tensors, once in each step.
void report_tree_of(const Module& module);

/// Notes that `child` may be a child of `parent`. A link that has ceased to hold does no harm.
void note_child(const Module& parent, const Module& child);
/// Drops the links to and from a module that is being destroyed.
void forget_module(const Module& module) noexcept;

/// The name of a class as Python would have it: "Linear" for "torch::nn::LinearImpl".
std::string short_class_name(const std::type_info& type);

}  // namespace impl
}  // namespace torch::nn
