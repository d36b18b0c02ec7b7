// What the package's modules and optimizers tell a trace.
#include <c10/trace/Layers.h>
#include <c10/trace/Listener.h>
#include <c10/trace/Steps.h>
#include <python/csrc/Expose.h>
#include <python/csrc/Tracing.h>
#include <torch/detail/Roles.h>

namespace trace = c10::impl::trace;

namespace glass::python {
namespace {

using trace::OptimizerStep;

// Shows `visit` the tensors in a list of (name, value), those in a list among the values too. A
// tensor is the one inside its object, since a copy of the handle would show in its count.
void for_each_named(PyObject* pairs,
                    c10::function_ref<void(std::string_view, const at::Tensor&)> visit) {
  for (PyObject* pair : Items(pairs)) {
    const Items parts(pair);
    TORCH_CHECK_TYPE(parts.span().size() == 2, "expected a name and a value");
    PyObject* value = parts.span()[1];
    const std::string_view name = lenient_text(parts.span()[0]);
    if (is_tensor(value)) visit(name, unwrap(value));
    if (!is_list_or_tuple(value)) continue;
    for (PyObject* item : Items(value)) {
      if (is_tensor(item)) visit(name, unwrap(item));
    }
  }
}

}  // namespace

void add_trace_reports(PyObject* module) {
  static PyMethodDef functions[] = {
      function("_trace_wants_modules", nullptr, [] { return trace::enabled(trace::kModuleLayer); }),
      function("_trace_follows_steps", nullptr, [] { return trace::has_listeners(); }),
      function("_trace_round", nullptr, [] { return static_cast<int64_t>(trace::round_number()); }),
      function("_trace_session", nullptr,
               [] { return static_cast<int64_t>(trace::session_number()); }),
      function("_trace_end_step", nullptr, [] { trace::end_step(); }),
      function("_trace_members", nullptr,
               [](PyObject* path, PyObject* parameters, PyObject* buffers) {
                 for_each_named(parameters, [&](std::string_view name, const at::Tensor& tensor) {
                   torch::detail::report_parameter(tensor, lenient_text(path), name);
                 });
                 for_each_named(buffers, [&](std::string_view name, const at::Tensor& tensor) {
                   torch::detail::report_buffer(tensor, lenient_text(path), name);
                 });
               }),
      function("_trace_optimized", nullptr,
               [](PyObject* parameter, PyObject* state) {
                 if (!is_tensor(parameter)) return;
                 torch::detail::report_parameter(unwrap(parameter), "", "");
                 for_each_named(state, [&](std::string_view key, const at::Tensor& tensor) {
                   torch::detail::report_state(unwrap(parameter), key, tensor);
                 });
               }),
      function("_trace_optimizer_begins", nullptr,
               [](PyObject* name) {
                 return into_capsule(
                     std::make_unique<OptimizerStep>(lenient_text(name), trace::Source{}));
               }),
      function("_trace_optimizer_fails", nullptr,
               [](PyObject* call) { inside<OptimizerStep>(call).fail(); }),
      function("_trace_optimizer_returns", nullptr,
               [](PyObject* call, PyObject* first) {
                 return inside<OptimizerStep>(call).finish(
                     is_tensor(first) ? unwrap(first).unsafeGetTensorImpl() : nullptr);
               }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
