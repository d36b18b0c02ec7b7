// Prints the things between an index's brackets.
#include <ATen/TensorIndexing.h>
#include <ATen/core/Formatting.h>

namespace at::indexing {

std::ostream& operator<<(std::ostream& out, const Slice& slice) {
  return out << slice.start() << ':' << slice.stop() << ':' << slice.step();
}

std::ostream& operator<<(std::ostream& out, const TensorIndex& index) {
  if (index.is_none()) return out << "None";
  if (index.is_ellipsis()) return out << "...";
  if (index.is_integer()) return out << index.integer();
  if (index.is_boolean()) return out << (index.boolean() ? "true" : "false");
  return index.is_slice() ? out << index.slice() : at::operator<<(out, index.tensor());
}

std::ostream& operator<<(std::ostream& out, const std::vector<TensorIndex>& indices) {
  out << '(';
  for (const TensorIndex& index : indices) out << (&index == indices.data() ? "" : ", ") << index;
  return out << ')';
}

}  // namespace at::indexing
