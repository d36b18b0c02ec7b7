#include <ATen/Functions.h>
#include <ATen/TensorIndexing.h>

namespace at {
namespace {

using indexing::TensorIndex;

bool is_mask(const Tensor& tensor) {
  return tensor.scalar_type() == kBool || tensor.scalar_type() == kByte;
}

int64_t dimensions_used(const TensorIndex& index) {
  if (index.is_tensor()) return is_mask(index.tensor()) ? index.tensor().dim() : 1;
  return index.is_integer() || index.is_slice() ? 1 : 0;
}

// Applies the indices that give views, and collects the rest for the `index` operator.
class Indexer {
 public:
  Indexer(const Tensor& self, ArrayRef<TensorIndex> indices) : self_(self) {
    TORCH_CHECK(self.defined(), "the tensor is undefined");
    int64_t unused = self.dim();
    for (const TensorIndex& index : indices) unused -= dimensions_used(index);
    TORCH_CHECK_INDEX(unused >= 0, "there are indices for ", self.dim() - unused,
                      " dimensions, but the sizes are ", self.sizes());
    for (const TensorIndex& index : indices) {
      if (index.is_integer()) {
        view_ = view().select(dim_, index.integer());
      } else if (index.is_slice()) {
        take_slice(index.slice(), /*is_alone=*/indices.size() == 1);
      } else if (index.is_none()) {
        view_ = view().unsqueeze(dim_++);
      } else if (index.is_ellipsis()) {
        dim_ += std::exchange(unused, 0);
      } else if (index.is_boolean()) {
        take_boolean(index.boolean());
      } else {
        take_tensor(index.tensor());
      }
    }
  }

  Tensor read() {
    if (!picks_.empty()) return at::index(view(), picks_);
    return view_.defined() ? std::move(view_) : at::alias(self_);
  }

  void write(Tensor value) const {
    // As in NumPy, a value may have extra leading dimensions of size 1.
    if (picks_.empty()) {
      while (value.dim() > view().dim() && value.size(0) == 1) value = value.squeeze(0);
      view().copy_(value);
    } else {
      view().index_put_(picks_, value);
    }
  }

  void write(Scalar value) const {
    // Masking with `x[mask] = -1e9` must work in any real dtype, so here a 16-bit one may overflow.
    if (self_.scalar_type() == kHalf) value = value.to_unchecked<Half>();
    if (self_.scalar_type() == kBFloat16) value = value.to_unchecked<BFloat16>();
    if (picks_.empty()) {
      view().fill_(value);
    } else {
      write(at::scalar_tensor(value, self_.options()));
    }
  }

 private:
  const Tensor& view() const { return view_.defined() ? view_ : self_; }

  void take_slice(const indexing::Slice& slice, bool is_alone) {
    TORCH_CHECK_VALUE(slice.step() > 0, "a slice's step must be positive, not ", slice.step(),
                      "; flip() reverses a dimension");
    const bool is_whole =
        slice.start() == 0 && slice.stop() >= view().size(dim_) && slice.step() == 1;
    if (is_alone || !is_whole)
      view_ = view().slice(dim_, slice.start(), slice.stop(), slice.step());
    ++dim_;
  }

  // A truth value adds a dimension, and picks its one element or none.
  void take_boolean(bool keep) {
    view_ = view().unsqueeze(dim_);
    pick(at::zeros({keep ? 1 : 0}, self_.options().dtype(kLong)), 1);
  }

  void take_tensor(const Tensor& tensor) {
    TORCH_CHECK(tensor.defined(), "an index is an undefined tensor");
    if (tensor.dim() == 0 && is_mask(tensor)) {
      take_boolean(tensor.item<bool>());
    } else if (tensor.dim() == 0 && isIntegralType(tensor.scalar_type(), false) &&
               !tensor.is_meta()) {
      view_ = view().select(dim_, tensor.item<int64_t>());
    } else {
      pick(tensor, is_mask(tensor) ? tensor.dim() : 1);
    }
  }

  void pick(const Tensor& tensor, int64_t dimensions) {
    picks_.resize(picks_.size() + static_cast<size_t>(dim_ - picked_to_));
    picks_.emplace_back(tensor);
    picked_to_ = dim_ += dimensions;
  }

  const Tensor& self_;
  Tensor view_;  // Undefined until an index has changed something.
  int64_t dim_ = 0;
  List<std::optional<Tensor>> picks_;
  int64_t picked_to_ = 0;
};

// Indexing is made of other operators, so the dispatcher cannot name it in their errors.
template <class Action>
auto under_name(const char* name, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    error.note_operator(name);
    throw;
  }
}

}  // namespace

TensorIndex::TensorIndex(const char* ellipsis) : kind_(Kind::Ellipsis) {
  TORCH_CHECK_VALUE(std::string_view(ellipsis) == "...",
                    "the only text that can be an index is \"...\", not \"", ellipsis, "\"");
}

Tensor Tensor::index(ArrayRef<TensorIndex> indices) const {
  return under_name("index", [&] { return Indexer(*this, indices).read(); });
}

Tensor Tensor::index(std::initializer_list<TensorIndex> indices) const {
  return index(ArrayRef<TensorIndex>(indices));
}

Tensor& Tensor::index_put_(ArrayRef<TensorIndex> indices, const Tensor& value) const {
  under_name("index_put_", [&] { Indexer(*this, indices).write(value); });
  return const_cast<Tensor&>(*this);
}

Tensor& Tensor::index_put_(ArrayRef<TensorIndex> indices, const Scalar& value) const {
  under_name("index_put_", [&] { Indexer(*this, indices).write(value); });
  return const_cast<Tensor&>(*this);
}

Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Tensor& value) const {
  return index_put_(ArrayRef<TensorIndex>(indices), value);
}

Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Scalar& value) const {
  return index_put_(ArrayRef<TensorIndex>(indices), value);
}

}  // namespace at
