#include <c10/trace/Layers.h>
#include <c10/trace/Recorder.h>
#include <torch/detail/Roles.h>

namespace trace = c10::impl::trace;

namespace torch::detail {
namespace {

using trace::Entry;

Entry describe(const char* role, const at::Tensor& target, std::string_view module = "",
               std::string_view name = "") {
  Entry entry(trace::kModuleLayer, "role",
              module.empty() ? "parameter" : c10::str(module, ".", name));
  entry.add("role", role).add("target", *target.unsafeGetTensorImpl());
  if (!module.empty()) entry.add("module", module);
  return entry;
}

trace::Identity identity_of(const at::Tensor& tensor) {
  return {trace::Identity::Of::Tensor, tensor.unsafeGetTensorImpl()};
}

}  // namespace

void report_parameter(const at::Tensor& parameter, std::string_view module, std::string_view name) {
  if (!parameter.defined()) return;
  trace::record(describe("parameter", parameter, module, name));
  if (parameter.is_leaf() && parameter.grad().defined())
    trace::record(describe("gradient", parameter.grad()).add("of", identity_of(parameter)));
}

void report_buffer(const at::Tensor& buffer, std::string_view module, std::string_view name) {
  if (buffer.defined()) trace::record(describe("buffer", buffer, module, name));
}

void report_state(const at::Tensor& parameter, std::string_view key, const at::Tensor& state) {
  if (state.defined())
    trace::record(
        describe("optimizer_state", state).add("of", identity_of(parameter)).add("key", key));
}

}  // namespace torch::detail
