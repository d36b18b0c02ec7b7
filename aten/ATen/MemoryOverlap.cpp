#include <ATen/MemoryOverlap.h>

namespace at {
namespace {

int64_t first_byte(const TensorBase& tensor) {
  return tensor.storage_offset() * tensor.element_size();
}

int64_t end_byte(const TensorBase& tensor) {
  return first_byte(tensor) + static_cast<int64_t>(tensor.nbytes());
}

bool certainly_overlap(const TensorBase& a, const TensorBase& b) {
  return a.is_alias_of(b) && a.numel() > 0 && b.numel() > 0 && a.is_non_overlapping_and_dense() &&
         b.is_non_overlapping_and_dense() && first_byte(a) < end_byte(b) &&
         first_byte(b) < end_byte(a);
}

}  // namespace

void assert_no_internal_overlap(const TensorBase& written) {
  if (written.is_contiguous()) return;
  for (int64_t d = 0; d < written.dim(); ++d) {
    TORCH_CHECK(written.size(d) == 1 || written.stride(d) != 0,
                "cannot write to a tensor with sizes ", written.sizes(), " and strides ",
                written.strides(), ", in which several elements are one; clone() it first");
  }
}

void assert_no_partial_overlap(const TensorBase& written, const TensorBase& read) {
  if (!written.is_alias_of(read)) return;
  const bool same_elements = first_byte(written) == first_byte(read) &&
                             end_byte(written) == end_byte(read) &&
                             written.strides() == read.strides();
  if (!same_elements) assert_no_overlap(written, read);
}

void assert_no_overlap(const TensorBase& written, const TensorBase& read) {
  TORCH_CHECK(!certainly_overlap(written, read), "the tensor being written (sizes ",
              written.sizes(), ", offset ", written.storage_offset(),
              ") overlaps one being read (sizes ", read.sizes(), ", offset ", read.storage_offset(),
              "); clone() the one being read");
}

}  // namespace at
