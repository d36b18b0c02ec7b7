# Every operator. From an entry, codegen/ writes its function and method, its other forms, its
# registration and its autograd kernels. The schemas are PyTorch's, with `int` for `SymInt`.
#
#   func       The schema.
#   doc        What it does.
#   variants   `function` (the default), `method`, or both.
#   module     The Python submodule that has the function, if `torch` does not: `nn` or `linalg`.
#   cpp_required
#              Arguments that have no default in C++, where one would make overloads ambiguous.
#   kind       How the function of the same name in at::native is registered:
#                composite   (the default) It calls other operators above autograd, which record
#                            themselves. PyTorch's CompositeImplicitAutograd.
#                explicit    It runs below autograd on any backend, and has a derivative of its own.
#                            PyTorch's CompositeExplicitAutograd.
#                kernel      It checks, allocates and launches a kernel, on each backend.
#                structured  The same, but it writes to an `Output`, so that one function serves the
#                            functional, in-place and out= forms with no temporary.
#   wraps      In place of a function: pass the numbers, as 0-dim tensors, to this other overload.
#   inplace    The name of the in-place form. Unless the operator is structured, that computes the
#              result and copies it into `self`.
#   native_inplace
#              `true` if at::native has the in-place form too. Composites and views always do.
#   out        The name of the out= form. Unless the operator is structured, that computes the
#              result and copies it.

# Creation

- func: empty.memory_format(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: A tensor whose elements are uninitialised.
  kind: kernel
  out: empty.out

- func: empty_strided(int[] size, int[] stride, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: An uninitialised tensor with these strides.
  kind: kernel

- func: empty_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: >
    An uninitialised tensor with the sizes of `self`, and by default its dtype, device and order.
  kind: explicit

- func: zeros(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: A tensor of zeros.
  kind: explicit
  out: zeros.out

- func: zeros_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Zeros in the likeness of `self`.
  kind: explicit

- func: ones(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: A tensor of ones.
  kind: explicit
  out: ones.out

- func: ones_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Ones in the likeness of `self`.
  kind: explicit

- func: full(int[] size, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: A tensor whose elements are all `fill_value`.
  kind: explicit
  out: full.out

- func: full_like(Tensor self, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: One value in the likeness of `self`.
  kind: explicit

- func: scalar_tensor(Scalar s, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: A 0-dim tensor that holds `s`.
  kind: explicit

- func: new_empty(Tensor self, int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: An uninitialised tensor, by default with the dtype and device of `self`.
  variants: method
  kind: explicit

- func: new_zeros(Tensor self, int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Zeros, by default with the dtype and device of `self`.
  variants: method
  kind: explicit

- func: new_ones(Tensor self, int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Ones, by default with the dtype and device of `self`.
  variants: method
  kind: explicit

- func: new_full(Tensor self, int[] size, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: One value, by default with the dtype and device of `self`.
  variants: method
  kind: explicit

- func: arange(Scalar end, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: 0, 1, and so on below `end`.
  kind: explicit
  out: arange.out

- func: arange.start(Scalar start, Scalar end, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Numbers one apart, from `start` and short of `end`.
  kind: explicit

- func: arange.start_step(Scalar start, Scalar end, Scalar step=1, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Numbers `step` apart, from `start` and short of `end`.
  kind: explicit
  out: arange.start_out

- func: linspace(Scalar start, Scalar end, int steps, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `steps` evenly spaced numbers, from `start` to `end` inclusive.
  kind: explicit
  out: linspace.out

- func: logspace(Scalar start, Scalar end, int steps, float base=10.0, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `base` raised to each of `linspace(start, end, steps)`.
  kind: explicit
  out: logspace.out

- func: eye(int n, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: An identity matrix.
  kind: explicit
  out: eye.out

- func: eye.m(int n, int m, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: A matrix of `n` rows and `m` columns, with ones on its diagonal.
  kind: explicit
  out: eye.m_out

# Random numbers

- func: rand(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the uniform distribution on [0, 1).
  kind: explicit
  out: rand.out

- func: rand.generator(int[] size, *, Generator? generator, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the uniform distribution on [0, 1), with a generator.
  kind: explicit
  out: rand.generator_out

- func: rand_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Uniform draws in the likeness of `self`.
  kind: explicit

- func: randn(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the standard normal distribution.
  kind: explicit
  out: randn.out

- func: randn.generator(int[] size, *, Generator? generator, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the standard normal distribution, with a generator.
  kind: explicit
  out: randn.generator_out

- func: randn_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Normal draws in the likeness of `self`.
  kind: explicit

- func: randint(int high, int[] size, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from 0 and below `high`.
  kind: explicit
  out: randint.out

- func: randint.generator(int high, int[] size, *, Generator? generator, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from 0 and below `high`, with a generator.
  kind: explicit
  out: randint.generator_out

- func: randint.low(int low, int high, int[] size, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from `low` and below `high`.
  kind: explicit
  out: randint.low_out

- func: randint.low_generator(int low, int high, int[] size, *, Generator? generator, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from `low` and below `high`, with a generator.
  kind: explicit
  out: randint.low_generator_out

- func: randint_like(Tensor self, int high, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Integers below `high` in the likeness of `self`.
  kind: explicit

- func: randint_like.low_dtype(Tensor self, int low, int high, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Integers from `low` and below `high` in the likeness of `self`.
  kind: explicit

- func: randperm(int n, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: The integers below `n` in a random order.
  kind: explicit
  out: randperm.out

- func: randperm.generator(int n, *, Generator? generator, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: The integers below `n` in a random order, with a generator.
  kind: explicit
  out: randperm.generator_out

- func: uniform_(Tensor(a!) self, float from=0, float to=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with draws from the uniform distribution on [from, to).
  variants: method
  kind: kernel

- func: normal_(Tensor(a!) self, float mean=0, float std=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with draws from a normal distribution.
  variants: method
  kind: kernel

- func: random_.from(Tensor(a!) self, int from, int? to, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with integers from `from` and below `to`.
  variants: method
  kind: kernel

- func: random_.to(Tensor(a!) self, int to, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with integers from 0 and below `to`.
  variants: method
  kind: kernel

- func: random_(Tensor(a!) self, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with integers from 0 up to the largest that its dtype counts to exactly.
  variants: method
  kind: kernel

# Copies, conversions and changes of storage

- func: copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)
  doc: Writes the elements of `src`, broadcast and converted, into `self`.
  variants: method
  kind: kernel

- func: fill_.Scalar(Tensor(a!) self, Scalar value) -> Tensor(a!)
  doc: Sets every element to `value`.
  variants: function, method
  kind: kernel

- func: fill_.Tensor(Tensor(a!) self, Tensor value) -> Tensor(a!)
  doc: Sets every element to the value of a 0-dim tensor.
  variants: function, method
  kind: kernel

- func: zero_(Tensor(a!) self) -> Tensor(a!)
  doc: Sets every element to zero.
  variants: function, method
  kind: kernel

- func: clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor
  doc: A copy with a storage of its own, through which gradients flow.
  variants: function, method
  kind: explicit

- func: contiguous(Tensor(a) self, *, MemoryFormat memory_format=contiguous_format) -> Tensor(a)
  doc: >
    `self` if it lies in `memory_format` already, and otherwise a copy that does.
  variants: method

- func: _to_copy(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, MemoryFormat? memory_format=None) -> Tensor
  doc: The copy that `to` makes when it must.
  kind: explicit

- func: to.dtype_layout(Tensor(a) self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: >
    `self` with these options; a copy only if something changes.
  variants: method

- func: to.device(Tensor(a) self, Device device, ScalarType dtype, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: >
    `self` on this device and with this dtype; a copy only if something changes.
  variants: method

- func: to.dtype(Tensor(a) self, ScalarType dtype, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: >
    `self` with this dtype; a copy only if that is a change.
  variants: method

- func: to.other(Tensor(a) self, Tensor other, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: >
    `self` with the dtype and device of `other`; a copy only if something changes.
  variants: method

- func: type_as(Tensor self, Tensor other) -> Tensor
  doc: >
    `self` with the dtype and device of `other`.
  variants: method

- func: item(Tensor self) -> Scalar
  doc: The only element, as a number.
  variants: method

- func: _local_scalar_dense(Tensor self) -> Scalar
  doc: The first element, as a number.
  kind: kernel

- func: is_nonzero(Tensor self) -> bool
  doc: Whether the only element is not zero.
  variants: function, method

- func: resize_(Tensor(a!) self, int[] size, *, MemoryFormat? memory_format=None) -> Tensor(a!)
  doc: Gives `self` new sizes, and grows its storage if need be. New elements are uninitialised.
  variants: method
  kind: kernel

- func: set_.source_Storage_storage_offset(Tensor(a!) self, Storage source, int storage_offset, int[] size, int[] stride=[]) -> Tensor(a!)
  doc: Makes `self` look at `source` with this geometry.
  variants: method
  kind: kernel

- func: set_.source_Storage(Tensor(a!) self, Storage source) -> Tensor(a!)
  doc: Makes `self` a vector over the whole of `source`.
  variants: method
  kind: kernel

- func: set_.source_Tensor(Tensor(a!) self, Tensor source) -> Tensor(a!)
  doc: Makes `self` look at the storage of `source`, as `source` does.
  variants: method
  kind: kernel

- func: result_type.Tensor(Tensor tensor, Tensor other) -> ScalarType
  doc: The dtype of arithmetic on these operands.

- func: result_type.Scalar(Tensor tensor, Scalar other) -> ScalarType
  doc: The dtype of arithmetic on these operands.

- func: result_type.Scalar_Tensor(Scalar scalar, Tensor tensor) -> ScalarType
  doc: The dtype of arithmetic on these operands.

- func: result_type.Scalar_Scalar(Scalar scalar1, Scalar scalar2) -> ScalarType
  doc: The dtype of arithmetic on these operands.

- func: promote_types(ScalarType type1, ScalarType type2) -> ScalarType
  doc: The smallest dtype that can stand for both.

- func: can_cast(ScalarType from_, ScalarType to) -> bool
  doc: Whether a result of one dtype may be written into a tensor of the other.

# Views

- func: alias(Tensor(a) self) -> Tensor(a)
  doc: A view of the whole of `self`.
  variants: function, method
  kind: explicit

- func: detach(Tensor(a) self) -> Tensor(a)
  doc: A view that gradients do not flow through. It shares the version counter.
  variants: function, method
  kind: explicit

- func: as_strided(Tensor(a) self, int[] size, int[] stride, int? storage_offset=None) -> Tensor(a)
  doc: A view of the same storage with any geometry that fits inside it.
  variants: function, method
  kind: kernel
  inplace: as_strided_

- func: view(Tensor(a) self, int[] size) -> Tensor(a)
  doc: A view with other sizes, one of which may be -1. Fails if no strides can give them.
  variants: method
  kind: kernel

- func: view.dtype(Tensor(a) self, ScalarType dtype) -> Tensor(a)
  doc: A view that reads the same bytes as another dtype.
  variants: method
  kind: explicit

- func: _unsafe_view(Tensor self, int[] size) -> Tensor
  doc: Like `view`, for a temporary whose base autograd need not remember.
  kind: explicit

- func: view_as(Tensor(a) self, Tensor other) -> Tensor(a)
  doc: A view with the sizes of `other`.
  variants: method

- func: reshape(Tensor(a) self, int[] shape) -> Tensor(a)
  doc: >
    Other sizes for the same elements: a view if that is possible, and otherwise a copy.
  variants: function, method

- func: reshape_as(Tensor(a) self, Tensor other) -> Tensor(a)
  doc: >
    `reshape` to the sizes of `other`.
  variants: method

- func: flatten.using_ints(Tensor(a) self, int start_dim=0, int end_dim=-1) -> Tensor(a)
  doc: Merges the dimensions from `start_dim` to `end_dim` into one.
  variants: function, method

- func: unflatten.int(Tensor(a) self, int dim, int[] sizes) -> Tensor(a)
  doc: Splits one dimension into several.
  variants: function, method

- func: ravel(Tensor(a) self) -> Tensor(a)
  doc: The elements as a contiguous vector.
  variants: function, method

- func: expand(Tensor(a) self, int[] size, *, bool implicit=False) -> Tensor(a)
  doc: A view that repeats dimensions of size 1, by giving them stride 0. A size of -1 stays.
  variants: method
  kind: explicit

- func: expand_as(Tensor(a) self, Tensor other) -> Tensor(a)
  doc: >
    `expand` to the sizes of `other`.
  variants: method

- func: broadcast_to(Tensor(a) self, int[] size) -> Tensor(a)
  doc: The same as `expand`.
  variants: function, method

- func: broadcast_tensors(Tensor[] tensors) -> Tensor[]
  doc: Each tensor, expanded to the sizes that they all broadcast to.

- func: sum_to_size(Tensor self, int[] size) -> Tensor
  doc: Undoes broadcasting, by summing down to `size`.
  variants: method

- func: permute(Tensor(a) self, int[] dims) -> Tensor(a)
  doc: A view with the dimensions in another order.
  variants: function, method
  kind: explicit

- func: transpose.int(Tensor(a) self, int dim0, int dim1) -> Tensor(a)
  doc: A view with two dimensions exchanged.
  variants: function, method
  kind: explicit
  inplace: transpose_

- func: t(Tensor(a) self) -> Tensor(a)
  doc: The transpose of a matrix, as a view. A vector stays as it is.
  variants: function, method
  kind: explicit
  inplace: t_

- func: numpy_T(Tensor(a) self) -> Tensor(a)
  doc: A view with the order of the dimensions reversed.
  variants: method

- func: mT(Tensor(a) self) -> Tensor(a)
  doc: A view with the last two dimensions exchanged.
  variants: method

- func: movedim.intlist(Tensor(a) self, int[] source, int[] destination) -> Tensor(a)
  doc: A view with some dimensions moved to new places.
  variants: function, method

- func: movedim.int(Tensor(a) self, int source, int destination) -> Tensor(a)
  doc: A view with one dimension moved to a new place.
  variants: function, method

- func: squeeze(Tensor(a) self) -> Tensor(a)
  doc: A view without the dimensions of size 1.
  variants: function, method
  kind: explicit
  inplace: squeeze_

- func: squeeze.dim(Tensor(a) self, int dim) -> Tensor(a)
  doc: A view without `dim`, if its size is 1.
  variants: function, method
  kind: explicit
  inplace: squeeze_.dim

- func: squeeze.dims(Tensor(a) self, int[] dim) -> Tensor(a)
  doc: A view without those of `dim` whose size is 1.
  variants: function, method
  kind: explicit
  inplace: squeeze_.dims

- func: unsqueeze(Tensor(a) self, int dim) -> Tensor(a)
  doc: A view with a new dimension of size 1 at `dim`.
  variants: function, method
  kind: explicit
  inplace: unsqueeze_

- func: select.int(Tensor(a) self, int dim, int index) -> Tensor(a)
  doc: The view at `index` along `dim`, which has one dimension fewer.
  variants: function, method
  kind: explicit

- func: slice.Tensor(Tensor(a) self, int dim=0, int? start=None, int? end=None, int step=1) -> Tensor(a)
  doc: The view `start:end:step` along `dim`. Bounds out of range are clipped.
  variants: function, method
  kind: explicit

- func: narrow(Tensor(a) self, int dim, int start, int length) -> Tensor(a)
  doc: The view of `length` elements from `start` along `dim`.
  variants: function, method

- func: diagonal(Tensor(a) self, int offset=0, int dim1=0, int dim2=1) -> Tensor(a)
  doc: A view of a diagonal of two dimensions, which becomes the last dimension.
  variants: function, method
  kind: explicit

- func: unfold(Tensor(a) self, int dimension, int size, int step) -> Tensor(a)
  doc: A view of the windows of `size` elements that lie `step` apart along a dimension.
  variants: method
  kind: kernel

- func: split.Tensor(Tensor(a -> *) self, int split_size, int dim=0) -> Tensor(a)[]
  doc: Views of `split_size` elements each along `dim`. The last may be shorter.
  variants: function, method
  kind: explicit

- func: split.sizes(Tensor(a -> *) self, int[] split_size, int dim=0) -> Tensor(a)[]
  doc: Views of the given lengths along `dim`.
  variants: function, method

- func: split_with_sizes(Tensor(a -> *) self, int[] split_sizes, int dim=0) -> Tensor(a)[]
  doc: Views of the given lengths along `dim`.
  variants: function, method
  kind: explicit

- func: chunk(Tensor(a -> *) self, int chunks, int dim=0) -> Tensor(a)[]
  doc: At most `chunks` views of equal length along `dim`. The last may be shorter.
  variants: function, method

- func: unbind.int(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]
  doc: Each view `select(dim, i)`.
  variants: function, method
  kind: explicit

- func: select_backward(Tensor grad_output, int[] input_sizes, int dim, int index) -> Tensor
  doc: Zeros with `grad_output` where `select` would look.
  kind: explicit

- func: slice_backward(Tensor grad_output, int[] input_sizes, int dim, int start, int end, int step) -> Tensor
  doc: Zeros with `grad_output` where `slice` would look.
  kind: explicit

- func: diagonal_backward(Tensor grad_output, int[] input_sizes, int offset, int dim1, int dim2) -> Tensor
  doc: Zeros with `grad_output` where `diagonal` would look.
  kind: explicit

- func: unfold_backward(Tensor grad_in, int[] input_sizes, int dim, int size, int step) -> Tensor
  doc: Sums the gradients of the windows of `unfold` back into place.
  kind: explicit

# Joining

- func: cat(Tensor[] tensors, int dim=0) -> Tensor
  doc: Joins tensors end to end along a dimension that they have.
  kind: kernel
  out: cat.out

- func: stack(Tensor[] tensors, int dim=0) -> Tensor
  doc: Joins tensors of equal sizes along a new dimension.
  kind: explicit
  out: stack.out

# Indexing

- func: index.Tensor(Tensor self, Tensor?[] indices) -> Tensor
  doc: Picks elements with tensors of indices or masks, one for each leading dimension.
  variants: function, method
  kind: kernel
  out: index.Tensor_out

- func: index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor
  doc: A copy of `self` with `values` written, or added, where `index` would read.
  variants: function, method
  kind: explicit
  inplace: index_put_
  native_inplace: true

- func: index_select(Tensor self, int dim, Tensor index) -> Tensor
  doc: The slices along `dim` that `index` lists.
  variants: function, method
  kind: kernel
  out: index_select.out

- func: index_add(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor
  doc: A copy of `self` with `alpha` times each slice of `source` added at `index`.
  variants: function, method
  kind: explicit
  inplace: index_add_
  native_inplace: true
  out: index_add.out

- func: gather(Tensor self, int dim, Tensor index, *, bool sparse_grad=False) -> Tensor
  doc: Picks along `dim` by an index for each element of the result.
  variants: function, method
  kind: kernel
  out: gather.out

- func: scatter.src(Tensor self, int dim, Tensor index, Tensor src) -> Tensor
  doc: A copy of `self` with `src` written where `gather` would read.
  variants: function, method
  kind: explicit
  inplace: scatter_.src
  native_inplace: true
  out: scatter.src_out

- func: scatter.value(Tensor self, int dim, Tensor index, Scalar value) -> Tensor
  doc: A copy of `self` with `value` written where `gather` would read.
  variants: function, method
  kind: explicit
  inplace: scatter_.value
  native_inplace: true
  out: scatter.value_out

- func: scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor
  doc: A copy of `self` with `src` added where `gather` would read.
  variants: function, method
  kind: explicit
  inplace: scatter_add_
  native_inplace: true
  out: scatter_add.out

- func: nonzero(Tensor self) -> Tensor
  doc: The indices of the elements that are not zero, one to a row.
  variants: function, method
  kind: kernel
  out: nonzero.out

- func: masked_fill.Scalar(Tensor self, Tensor mask, Scalar value) -> Tensor
  doc: A copy of `self` with `value` wherever `mask` is true.
  variants: function, method
  kind: explicit
  inplace: masked_fill_.Scalar
  native_inplace: true

- func: masked_fill.Tensor(Tensor self, Tensor mask, Tensor value) -> Tensor
  doc: A copy of `self` with the value of a 0-dim tensor wherever `mask` is true.
  variants: function, method
  kind: explicit
  inplace: masked_fill_.Tensor
  native_inplace: true

- func: masked_select(Tensor self, Tensor mask) -> Tensor
  doc: A vector of the elements where `mask` is true.
  variants: function, method
  kind: explicit
  out: masked_select.out

- func: where.self(Tensor condition, Tensor self, Tensor other) -> Tensor
  doc: >
    `self` where `condition` is true, and `other` elsewhere.
  variants: function, method
  kind: structured
  out: where.self_out

- func: where.ScalarSelf(Tensor condition, Scalar self, Tensor other) -> Tensor
  doc: A number where `condition` is true, and `other` elsewhere.

- func: where.ScalarOther(Tensor condition, Tensor self, Scalar other) -> Tensor
  doc: >
    `self` where `condition` is true, and a number elsewhere.
  variants: function, method

- func: where.Scalar(Tensor condition, Scalar self, Scalar other) -> Tensor
  doc: One number where `condition` is true, and another elsewhere.

- func: where(Tensor condition) -> Tensor[]
  doc: The indices of the true elements, as one vector for each dimension.

# Pointwise, of one tensor

- func: abs(Tensor self) -> Tensor
  doc: The absolute value.
  variants: function, method
  kind: structured
  inplace: abs_
  out: abs.out

- func: neg(Tensor self) -> Tensor
  doc: The negative.
  variants: function, method
  kind: structured
  inplace: neg_
  out: neg.out

- func: positive(Tensor(a) self) -> Tensor(a)
  doc: >
    `self`, unchanged.
  variants: function, method

- func: sign(Tensor self) -> Tensor
  doc: -1, 0 or 1, by the sign.
  variants: function, method
  kind: structured
  inplace: sign_
  out: sign.out

- func: signbit(Tensor self) -> Tensor
  doc: Whether the sign bit is set.
  variants: function, method
  kind: structured
  out: signbit.out

- func: reciprocal(Tensor self) -> Tensor
  doc: One over each element.
  variants: function, method
  kind: structured
  inplace: reciprocal_
  out: reciprocal.out

- func: square(Tensor self) -> Tensor
  doc: Each element times itself.
  variants: function, method
  inplace: square_
  out: square.out

- func: sqrt(Tensor self) -> Tensor
  doc: The square root.
  variants: function, method
  kind: structured
  inplace: sqrt_
  out: sqrt.out

- func: rsqrt(Tensor self) -> Tensor
  doc: One over the square root.
  variants: function, method
  kind: structured
  inplace: rsqrt_
  out: rsqrt.out

- func: exp(Tensor self) -> Tensor
  doc: e raised to each element.
  variants: function, method
  kind: structured
  inplace: exp_
  out: exp.out

- func: exp2(Tensor self) -> Tensor
  doc: 2 raised to each element.
  variants: function, method
  kind: structured
  inplace: exp2_
  out: exp2.out

- func: expm1(Tensor self) -> Tensor
  doc: >
    `exp(x) - 1`, accurate near zero.
  variants: function, method
  kind: structured
  inplace: expm1_
  out: expm1.out

- func: log(Tensor self) -> Tensor
  doc: The natural logarithm.
  variants: function, method
  kind: structured
  inplace: log_
  out: log.out

- func: log2(Tensor self) -> Tensor
  doc: The logarithm to base 2.
  variants: function, method
  kind: structured
  inplace: log2_
  out: log2.out

- func: log10(Tensor self) -> Tensor
  doc: The logarithm to base 10.
  variants: function, method
  kind: structured
  inplace: log10_
  out: log10.out

- func: log1p(Tensor self) -> Tensor
  doc: >
    `log(1 + x)`, accurate near zero.
  variants: function, method
  kind: structured
  inplace: log1p_
  out: log1p.out

- func: sin(Tensor self) -> Tensor
  doc: The sine.
  variants: function, method
  kind: structured
  inplace: sin_
  out: sin.out

- func: cos(Tensor self) -> Tensor
  doc: The cosine.
  variants: function, method
  kind: structured
  inplace: cos_
  out: cos.out

- func: tan(Tensor self) -> Tensor
  doc: The tangent.
  variants: function, method
  kind: structured
  inplace: tan_
  out: tan.out

- func: asin(Tensor self) -> Tensor
  doc: The inverse sine.
  variants: function, method
  kind: structured
  inplace: asin_
  out: asin.out

- func: acos(Tensor self) -> Tensor
  doc: The inverse cosine.
  variants: function, method
  kind: structured
  inplace: acos_
  out: acos.out

- func: atan(Tensor self) -> Tensor
  doc: The inverse tangent.
  variants: function, method
  kind: structured
  inplace: atan_
  out: atan.out

- func: sinh(Tensor self) -> Tensor
  doc: The hyperbolic sine.
  variants: function, method
  kind: structured
  inplace: sinh_
  out: sinh.out

- func: cosh(Tensor self) -> Tensor
  doc: The hyperbolic cosine.
  variants: function, method
  kind: structured
  inplace: cosh_
  out: cosh.out

- func: tanh(Tensor self) -> Tensor
  doc: The hyperbolic tangent.
  variants: function, method
  kind: structured
  inplace: tanh_
  out: tanh.out

- func: asinh(Tensor self) -> Tensor
  doc: The inverse hyperbolic sine.
  variants: function, method
  kind: structured
  inplace: asinh_
  out: asinh.out

- func: acosh(Tensor self) -> Tensor
  doc: The inverse hyperbolic cosine.
  variants: function, method
  kind: structured
  inplace: acosh_
  out: acosh.out

- func: atanh(Tensor self) -> Tensor
  doc: The inverse hyperbolic tangent.
  variants: function, method
  kind: structured
  inplace: atanh_
  out: atanh.out

- func: erf(Tensor self) -> Tensor
  doc: The error function.
  variants: function, method
  kind: structured
  inplace: erf_
  out: erf.out

- func: erfc(Tensor self) -> Tensor
  doc: One minus the error function.
  variants: function, method
  kind: structured
  inplace: erfc_
  out: erfc.out

- func: sigmoid(Tensor self) -> Tensor
  doc: The logistic function, `1 / (1 + exp(-x))`.
  variants: function, method
  kind: structured
  inplace: sigmoid_
  out: sigmoid.out

- func: floor(Tensor self) -> Tensor
  doc: Rounds down.
  variants: function, method
  kind: structured
  inplace: floor_
  out: floor.out

- func: ceil(Tensor self) -> Tensor
  doc: Rounds up.
  variants: function, method
  kind: structured
  inplace: ceil_
  out: ceil.out

- func: trunc(Tensor self) -> Tensor
  doc: Rounds towards zero.
  variants: function, method
  kind: structured
  inplace: trunc_
  out: trunc.out

- func: round(Tensor self) -> Tensor
  doc: Rounds to the nearest integer, and to the even one on a tie.
  variants: function, method
  kind: structured
  inplace: round_
  out: round.out

- func: frac(Tensor self) -> Tensor
  doc: What `trunc` cuts off.
  variants: function, method
  kind: structured
  inplace: frac_
  out: frac.out

- func: bitwise_not(Tensor self) -> Tensor
  doc: Inverts every bit.
  variants: function, method
  kind: structured
  inplace: bitwise_not_
  out: bitwise_not.out

- func: logical_not(Tensor self) -> Tensor
  doc: Whether each element is zero.
  variants: function, method
  kind: structured
  inplace: logical_not_
  out: logical_not.out

- func: isnan(Tensor self) -> Tensor
  doc: Whether each element is NaN.
  variants: function, method
  kind: explicit

- func: isinf(Tensor self) -> Tensor
  doc: Whether each element is infinite.
  variants: function, method
  kind: explicit

- func: isfinite(Tensor self) -> Tensor
  doc: Whether each element is neither NaN nor infinite.
  variants: function, method

# Pointwise, of several

- func: add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: >
    `self + alpha * other`.
  variants: function, method
  kind: structured
  inplace: add_.Tensor
  out: add.out

- func: add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: >
    `self + alpha * other`.
  variants: function, method
  wraps: add.Tensor
  inplace: add_.Scalar

- func: sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: >
    `self - alpha * other`.
  variants: function, method
  kind: structured
  inplace: sub_.Tensor
  out: sub.out

- func: sub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: >
    `self - alpha * other`.
  variants: function, method
  wraps: sub.Tensor
  inplace: sub_.Scalar

- func: rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: >
    `other - alpha * self`.
  kind: structured

- func: rsub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: >
    `other - alpha * self`.
  wraps: rsub.Tensor

- func: mul.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The product.
  variants: function, method
  kind: structured
  inplace: mul_.Tensor
  out: mul.out

- func: mul.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The product.
  variants: function, method
  wraps: mul.Tensor
  inplace: mul_.Scalar

- func: div.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The quotient, as a real number even for integers.
  variants: function, method
  kind: structured
  inplace: div_.Tensor
  out: div.out

- func: div.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The quotient, as a real number even for integers.
  variants: function, method
  wraps: div.Tensor
  inplace: div_.Scalar

- func: div.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
  doc: >
    The quotient, rounded as `rounding_mode` says: "trunc", "floor" or not at all.
  variants: function, method
  kind: structured
  inplace: div_.Tensor_mode
  out: div.out_mode

- func: div.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
  doc: >
    The quotient, rounded as `rounding_mode` says: "trunc", "floor" or not at all.
  variants: function, method
  wraps: div.Tensor_mode
  inplace: div_.Scalar_mode

- func: floor_divide(Tensor self, Tensor other) -> Tensor
  doc: The quotient rounded down, as Python's `//` gives it.
  variants: function, method
  kind: structured
  inplace: floor_divide_.Tensor
  out: floor_divide.out

- func: floor_divide.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The quotient rounded down, as Python's `//` gives it.
  variants: function, method
  wraps: floor_divide
  inplace: floor_divide_.Scalar

- func: remainder.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The remainder with the sign of the divisor, as Python's `%` gives it.
  variants: function, method
  kind: structured
  inplace: remainder_.Tensor
  out: remainder.Tensor_out

- func: remainder.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The remainder with the sign of the divisor, as Python's `%` gives it.
  variants: function, method
  wraps: remainder.Tensor
  inplace: remainder_.Scalar
  out: remainder.Scalar_out

- func: remainder.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The remainder with the sign of the divisor, as Python's `%` gives it.
  wraps: remainder.Tensor

- func: fmod.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The remainder with the sign of the dividend, as C gives it.
  variants: function, method
  kind: structured
  inplace: fmod_.Tensor
  out: fmod.Tensor_out

- func: fmod.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The remainder with the sign of the dividend, as C gives it.
  variants: function, method
  wraps: fmod.Tensor
  inplace: fmod_.Scalar
  out: fmod.Scalar_out

- func: pow.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor
  doc: >
    `self` raised to `exponent`.
  variants: function, method
  kind: structured
  inplace: pow_.Scalar
  out: pow.Tensor_Scalar_out

- func: pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor
  doc: >
    `self` raised to `exponent`.
  variants: function, method
  kind: structured
  inplace: pow_.Tensor
  out: pow.Tensor_Tensor_out

- func: pow.Scalar(Scalar self, Tensor exponent) -> Tensor
  doc: A number raised to each element of `exponent`.
  wraps: pow.Tensor_Tensor
  out: pow.Scalar_out

- func: maximum(Tensor self, Tensor other) -> Tensor
  doc: The larger of each pair. NaN wins.
  variants: function, method
  kind: structured
  out: maximum.out

- func: minimum(Tensor self, Tensor other) -> Tensor
  doc: The smaller of each pair. NaN wins.
  variants: function, method
  kind: structured
  out: minimum.out

- func: clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor
  doc: Limits each element to the range from `min` to `max`.
  variants: function, method
  kind: structured
  inplace: clamp_
  out: clamp.out

- func: clamp_min(Tensor self, Scalar min) -> Tensor
  doc: Raises each element to at least `min`.
  variants: function, method
  kind: structured
  inplace: clamp_min_
  out: clamp_min.out

- func: clamp_max(Tensor self, Scalar max) -> Tensor
  doc: Lowers each element to at most `max`.
  variants: function, method
  kind: structured
  inplace: clamp_max_
  out: clamp_max.out

- func: addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: >
    `self + value * tensor1 * tensor2`.
  variants: function, method
  kind: structured
  inplace: addcmul_
  out: addcmul.out

- func: addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: >
    `self + value * tensor1 / tensor2`.
  variants: function, method
  kind: structured
  inplace: addcdiv_
  out: addcdiv.out

- func: bitwise_and.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that both have.
  variants: function, method
  kind: structured
  inplace: bitwise_and_.Tensor
  out: bitwise_and.Tensor_out

- func: bitwise_and.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that both have.
  variants: function, method
  wraps: bitwise_and.Tensor
  inplace: bitwise_and_.Scalar
  out: bitwise_and.Scalar_out

- func: bitwise_or.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that either has.
  variants: function, method
  kind: structured
  inplace: bitwise_or_.Tensor
  out: bitwise_or.Tensor_out

- func: bitwise_or.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that either has.
  variants: function, method
  wraps: bitwise_or.Tensor
  inplace: bitwise_or_.Scalar
  out: bitwise_or.Scalar_out

- func: bitwise_xor.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that only one has.
  variants: function, method
  kind: structured
  inplace: bitwise_xor_.Tensor
  out: bitwise_xor.Tensor_out

- func: bitwise_xor.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that only one has.
  variants: function, method
  wraps: bitwise_xor.Tensor
  inplace: bitwise_xor_.Scalar
  out: bitwise_xor.Scalar_out

- func: bitwise_left_shift.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` up.
  variants: function, method
  kind: structured
  inplace: bitwise_left_shift_.Tensor
  out: bitwise_left_shift.Tensor_out

- func: bitwise_left_shift.Tensor_Scalar(Tensor self, Scalar other) -> Tensor
  doc: Shifts the bits of `self` up.
  variants: function, method
  wraps: bitwise_left_shift.Tensor
  inplace: bitwise_left_shift_.Tensor_Scalar
  out: bitwise_left_shift.Tensor_Scalar_out

- func: bitwise_right_shift.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` down, keeping the sign.
  variants: function, method
  kind: structured
  inplace: bitwise_right_shift_.Tensor
  out: bitwise_right_shift.Tensor_out

- func: bitwise_right_shift.Tensor_Scalar(Tensor self, Scalar other) -> Tensor
  doc: Shifts the bits of `self` down, keeping the sign.
  variants: function, method
  wraps: bitwise_right_shift.Tensor
  inplace: bitwise_right_shift_.Tensor_Scalar
  out: bitwise_right_shift.Tensor_Scalar_out

- func: logical_and(Tensor self, Tensor other) -> Tensor
  doc: Whether neither is zero.
  variants: function, method
  kind: structured
  inplace: logical_and_
  out: logical_and.out

- func: logical_or(Tensor self, Tensor other) -> Tensor
  doc: Whether either is not zero.
  variants: function, method
  kind: structured
  inplace: logical_or_
  out: logical_or.out

- func: logical_xor(Tensor self, Tensor other) -> Tensor
  doc: Whether exactly one is zero.
  variants: function, method
  kind: structured
  inplace: logical_xor_
  out: logical_xor.out

# Comparisons

- func: eq.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether they are equal.
  variants: function, method
  kind: structured
  inplace: eq_.Tensor
  out: eq.Tensor_out

- func: eq.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether they are equal.
  variants: function, method
  wraps: eq.Tensor
  inplace: eq_.Scalar
  out: eq.Scalar_out

- func: ne.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether they differ.
  variants: function, method
  kind: structured
  inplace: ne_.Tensor
  out: ne.Tensor_out

- func: ne.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether they differ.
  variants: function, method
  wraps: ne.Tensor
  inplace: ne_.Scalar
  out: ne.Scalar_out

- func: lt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is less.
  variants: function, method
  kind: structured
  inplace: lt_.Tensor
  out: lt.Tensor_out

- func: lt.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is less.
  variants: function, method
  wraps: lt.Tensor
  inplace: lt_.Scalar
  out: lt.Scalar_out

- func: le.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is less or equal.
  variants: function, method
  kind: structured
  inplace: le_.Tensor
  out: le.Tensor_out

- func: le.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is less or equal.
  variants: function, method
  wraps: le.Tensor
  inplace: le_.Scalar
  out: le.Scalar_out

- func: gt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is greater.
  variants: function, method
  kind: structured
  inplace: gt_.Tensor
  out: gt.Tensor_out

- func: gt.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is greater.
  variants: function, method
  wraps: gt.Tensor
  inplace: gt_.Scalar
  out: gt.Scalar_out

- func: ge.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is greater or equal.
  variants: function, method
  kind: structured
  inplace: ge_.Tensor
  out: ge.Tensor_out

- func: ge.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is greater or equal.
  variants: function, method
  wraps: ge.Tensor
  inplace: ge_.Scalar
  out: ge.Scalar_out

- func: isclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> Tensor
  doc: Whether `self` is within `atol + rtol * abs(other)` of `other`.
  variants: function, method

- func: allclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> bool
  doc: Whether `isclose` holds everywhere.
  variants: function, method
  kind: explicit

- func: equal(Tensor self, Tensor other) -> bool
  doc: Whether the sizes and all the elements are equal.
  variants: function, method
  kind: explicit

# Reductions

- func: sum(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The sum of all elements. Integers are summed as Long.
  variants: function, method
  kind: explicit

- func: sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The sums along `dim`.
  variants: function, method
  kind: kernel
  out: sum.IntList_out

- func: mean(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The mean of all elements.
  variants: function, method
  kind: explicit
  out: mean.dtype_out

- func: mean.dim(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The means along `dim`.
  variants: function, method
  kind: kernel
  out: mean.out

- func: max(Tensor self) -> Tensor
  doc: The largest element. NaN wins.
  variants: function, method
  kind: kernel
  out: max.unary_out

- func: max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The largest elements along `dim`, and the first place where each stands.
  variants: function, method
  kind: kernel
  out: max.dim_max

- func: max.other(Tensor self, Tensor other) -> Tensor
  doc: The same as `maximum`.
  variants: function, method
  out: max.out

- func: min(Tensor self) -> Tensor
  doc: The smallest element. NaN wins.
  variants: function, method
  kind: kernel
  out: min.unary_out

- func: min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The smallest elements along `dim`, and the first place where each stands.
  variants: function, method
  kind: kernel
  out: min.dim_min

- func: min.other(Tensor self, Tensor other) -> Tensor
  doc: The same as `minimum`.
  variants: function, method
  out: min.out

- func: amax(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  doc: The largest elements along any dimensions.
  variants: function, method
  kind: kernel
  out: amax.out

- func: amin(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  doc: The smallest elements along any dimensions.
  variants: function, method
  kind: kernel
  out: amin.out

- func: argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  doc: The first place of the largest element, along `dim` or in the flattened tensor.
  variants: function, method
  kind: kernel
  out: argmax.out

- func: argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  doc: The first place of the smallest element, along `dim` or in the flattened tensor.
  variants: function, method
  kind: kernel
  out: argmin.out

- func: all(Tensor self) -> Tensor
  doc: Whether no element is zero.
  variants: function, method
  kind: kernel
  out: all.all_out

- func: all.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  doc: Whether no element along `dim` is zero.
  variants: function, method
  kind: kernel
  out: all.out

- func: all.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  cpp_required: dim
  doc: Whether no element along `dim` is zero.
  variants: function, method
  kind: kernel
  out: all.dims_out

- func: any(Tensor self) -> Tensor
  doc: Whether some element is not zero.
  variants: function, method
  kind: kernel
  out: any.all_out

- func: any.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  doc: Whether some element along `dim` is not zero.
  variants: function, method
  kind: kernel
  out: any.out

- func: any.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  cpp_required: dim
  doc: Whether some element along `dim` is not zero.
  variants: function, method
  kind: kernel
  out: any.dims_out

# Matrix products

- func: mm(Tensor self, Tensor mat2) -> Tensor
  doc: The product of two matrices.
  variants: function, method
  kind: kernel
  out: mm.out

- func: addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
  doc: >
    `beta * self + alpha * mm(mat1, mat2)`.
  variants: function, method
  kind: kernel
  inplace: addmm_
  out: addmm.out

- func: bmm(Tensor self, Tensor mat2) -> Tensor
  doc: The products of two stacks of matrices, pair by pair.
  variants: function, method
  kind: kernel
  out: bmm.out

- func: baddbmm(Tensor self, Tensor batch1, Tensor batch2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
  doc: >
    `beta * self + alpha * bmm(batch1, batch2)`.
  variants: function, method
  kind: kernel
  inplace: baddbmm_
  out: baddbmm.out

- func: mv(Tensor self, Tensor vec) -> Tensor
  doc: The product of a matrix and a vector.
  variants: function, method
  kind: explicit
  out: mv.out

- func: addmv(Tensor self, Tensor mat, Tensor vec, *, Scalar beta=1, Scalar alpha=1) -> Tensor
  doc: >
    `beta * self + alpha * mv(mat, vec)`.
  variants: function, method
  kind: explicit
  inplace: addmv_
  out: addmv.out

- func: dot(Tensor self, Tensor tensor) -> Tensor
  doc: The inner product of two vectors.
  variants: function, method
  kind: explicit
  out: dot.out

- func: outer(Tensor self, Tensor vec2) -> Tensor
  doc: The matrix of all products of two vectors' elements.
  variants: function, method
  out: outer.out

- func: matmul(Tensor self, Tensor other) -> Tensor
  doc: >
    Python's `@`: a product of vectors, matrices, or stacks of matrices that broadcast.
  variants: function, method
  out: matmul.out

- func: linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor
  doc: >
    `input @ weight.t() + bias`.
  module: nn
  out: linear.out

# Neural networks

- func: relu(Tensor self) -> Tensor
  doc: Each element, or zero if it is negative.
  variants: function, method
  kind: structured
  inplace: relu_

- func: threshold_backward(Tensor grad_output, Tensor self, Scalar threshold) -> Tensor
  doc: >
    `grad_output` where `self` is above `threshold`, and zero elsewhere.
  kind: structured
  out: threshold_backward.grad_input

- func: tanh_backward(Tensor grad_output, Tensor output) -> Tensor
  doc: The gradient of `tanh`, from its result.
  module: nn
  kind: structured
  out: tanh_backward.grad_input

- func: sigmoid_backward(Tensor grad_output, Tensor output) -> Tensor
  doc: The gradient of `sigmoid`, from its result.
  module: nn
  kind: structured
  out: sigmoid_backward.grad_input

- func: softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: Exponentials that sum to one along `dim`.
  variants: function, method
  out: softmax.int_out

- func: _softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: The kernel of `softmax`.
  kind: kernel
  out: _softmax.out

- func: _softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
  doc: The gradient of `softmax`, from its result.
  kind: kernel
  out: _softmax_backward_data.out

- func: log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: The logarithm of `softmax`, computed without overflow.
  variants: function, method
  out: log_softmax.int_out

- func: _log_softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: The kernel of `log_softmax`.
  kind: kernel
  out: _log_softmax.out

- func: _log_softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
  doc: The gradient of `log_softmax`, from its result.
  kind: kernel
  out: _log_softmax_backward_data.out

- func: nll_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100) -> Tensor
  doc: The negative log-probability of each row's target class, weighted and reduced.
  module: nn
  out: nll_loss.out

- func: nll_loss_forward(Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index) -> (Tensor output, Tensor total_weight)
  doc: The kernel of `nll_loss`. It also returns the sum of the weights that counted.
  module: nn
  kind: kernel
  out: nll_loss_forward.output

- func: nll_loss_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index, Tensor total_weight) -> Tensor
  doc: The gradient of `nll_loss`.
  module: nn
  kind: kernel
  out: nll_loss_backward.grad_input
