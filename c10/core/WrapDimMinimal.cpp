#include <c10/core/WrapDimMinimal.h>
#include <c10/util/Exception.h>

namespace c10::detail {

int64_t wrap_unusual_dim(int64_t dim, int64_t rank, bool wrap_scalar) {
  TORCH_CHECK_INDEX(rank == 0, "the dimension ", dim, " is out of range; it should be from ", -rank,
                    " to ", rank - 1);
  TORCH_CHECK_INDEX(wrap_scalar && (dim == 0 || dim == -1), "a 0-dim tensor has no dimension ",
                    dim);
  return 0;
}

}  // namespace c10::detail
