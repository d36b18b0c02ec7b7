// Views. None of these functions moves an element: each finds new sizes, strides and an offset.
#include <tiny/Tensor.h>

namespace tiny {

// Task 1. The strides of a new tensor, in which the last index runs fastest.
Sizes contiguous_strides(const Sizes& sizes) {
  // BEGIN SOLUTION
  Sizes strides(sizes.size());
  int64_t stride = 1;
  for (int64_t d = std::ssize(sizes) - 1; d >= 0; --d) {
    strides[d] = stride;
    stride *= sizes[d];
  }
  return strides;
  // END SOLUTION
}

// Task 2. The element of the storage that `index` stands for.
float& element(const Tensor& self, const Sizes& index) {
  require(std::ssize(index) == self.dim(), "the index ", index, " does not fit ", self.sizes());
  // BEGIN SOLUTION
  int64_t place = self.offset();
  for (int64_t d = 0; d < self.dim(); ++d) place += index[d] * self.strides()[d];
  return self.storage()->data[place];
  // END SOLUTION
}

// The simplest view, as an example: a new TensorImpl that sees the storage in the same way.
Tensor native::detach(const Tensor& self) {
  return Tensor(self.storage(), self.sizes(), self.strides(), self.offset());
}

// Task 3. Two dimensions change places.
Tensor native::transpose(const Tensor& self, int64_t first, int64_t second) {
  require(std::min(first, second) >= 0 && std::max(first, second) < self.dim(), "sizes ",
          self.sizes(), " have no dimensions ", first, " and ", second);
  // BEGIN SOLUTION
  Sizes sizes = self.sizes(), strides = self.strides();
  std::swap(sizes[first], sizes[second]);
  std::swap(strides[first], strides[second]);
  return Tensor(self.storage(), sizes, strides, self.offset());
  // END SOLUTION
}

// Task 4. Only `length` indices of `dim` are kept, from `start` on.
Tensor native::narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  require(dim >= 0 && dim < self.dim() && start >= 0 && length >= 0 &&
              start + length <= self.sizes()[dim],
          "that range is not within sizes ", self.sizes());
  // BEGIN SOLUTION
  Sizes sizes = self.sizes();
  sizes[dim] = length;
  return Tensor(self.storage(), sizes, self.strides(), self.offset() + start * self.strides()[dim]);
  // END SOLUTION
}

// Task 5. Dimensions of size 1 grow, and new ones may stand in front. Any other change is an Error.
Tensor native::expand(const Tensor& self, const Sizes& sizes) {
  // BEGIN SOLUTION
  const int64_t added = std::ssize(sizes) - self.dim();
  require(added >= 0, "sizes ", self.sizes(), " cannot expand to ", sizes);
  Sizes strides(sizes.size(), 0);
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (self.sizes()[d] == sizes[added + d]) {
      strides[added + d] = self.strides()[d];
    } else {
      require(self.sizes()[d] == 1, "sizes ", self.sizes(), " cannot expand to ", sizes);
    }
  }
  return Tensor(self.storage(), sizes, strides, self.offset());
  // END SOLUTION
}

// Task 6. Whether the elements, row after row, are neighbours in the storage.
bool is_contiguous(const Tensor& self) {
  // BEGIN SOLUTION
  const Sizes wanted = contiguous_strides(self.sizes());
  for (int64_t d = 0; d < self.dim(); ++d) {
    // The index of a dimension of size 1 is always 0, so its stride is never used.
    if (self.sizes()[d] != 1 && self.strides()[d] != wanted[d]) return false;
  }
  return true;
  // END SOLUTION
}

// Task 7. The same elements in the same order, with other sizes. It is an Error if the number of
// elements would change, or if `self` is not contiguous.
Tensor native::view(const Tensor& self, const Sizes& sizes) {
  // BEGIN SOLUTION
  require(product(sizes) == self.numel(), "sizes ", self.sizes(), " cannot be viewed as ", sizes);
  require(is_contiguous(self), "view needs a contiguous tensor; reshape copies when it must");
  return Tensor(self.storage(), sizes, contiguous_strides(sizes), self.offset());
  // END SOLUTION
}

}  // namespace tiny
