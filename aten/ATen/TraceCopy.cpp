#include <ATen/TraceCopy.h>

namespace trace = c10::impl::trace;

namespace at::impl {

void report_copy(const TensorBase& source, ScalarType dtype, const char* reason,
                 std::string_view why, trace::Source place) {
  trace::Entry entry(trace::Layer::Tensor, "copy", reason, place);
  entry.add("source", *source.unsafeGetTensorImpl());
  trace::record(entry.add("bytes", source.numel() * elementSize(dtype)).add("why", why));
}

}  // namespace at::impl
