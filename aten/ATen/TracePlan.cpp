#include <ATen/TracePlan.h>

namespace trace = c10::impl::trace;

namespace at::impl {
namespace {

// The last three are the ranks of Promotion.
const char* role_of(const PlanReport& report, size_t k) {
  const Tensor& tensor = report.operands[k];
  if (k < report.outputs) return "output";
  if ((report.unpromoted >> k & 1) != 0) return "unpromoted";
  if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) return "number";
  return tensor.dim() == 0 ? "zero_dim" : "tensor";
}

}  // namespace

void report_plan(const PlanReport& report, trace::Source place) {
  trace::Entry entry(trace::Layer::Iterator, "plan", report.planner, place);
  entry.add("sizes", report.sizes).add("loop", IntArrayRef(report.plan.shape));
  entry.add("dtype", report.plan.common_dtype);
  if (report.to_float) entry.add("to_float", true);
  entry.open_list("operands");
  for (size_t k = 0; k < report.operands.size(); ++k) {
    const Tensor& tensor = report.operands[k];
    entry.open_object("").add("role", role_of(report, k));
    entry.add("tensor", trace::Identity{trace::Identity::Of::Tensor, tensor.unsafeGetTensorImpl()});
    entry.add("dtype", tensor.scalar_type()).add("sizes", tensor.sizes());
    entry.add("steps", IntArrayRef(report.plan.operands[k].strides)).close();
  }
  trace::record(entry.close());
}

}  // namespace at::impl
