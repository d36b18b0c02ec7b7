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
#              A composite that wraps is only another name for it.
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

- func: new_empty_strided(Tensor self, int[] size, int[] stride, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: An uninitialised tensor with these strides, by default with the dtype and device of `self`.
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
  cpp_required: step
  kind: explicit
  out: arange.start_out

- func: linspace(Scalar start, Scalar end, int steps, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `steps` evenly spaced numbers, from `start` to `end` inclusive.
  kind: explicit
  out: linspace.out

- func: linspace.Tensor_Tensor(Tensor start, Tensor end, int steps, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `linspace`, with 0-dim tensors for its ends.
  kind: explicit
  out: linspace.Tensor_Tensor_out

- func: linspace.Tensor_Scalar(Tensor start, Scalar end, int steps, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `linspace`, with a 0-dim tensor for its start.
  kind: explicit
  out: linspace.Tensor_Scalar_out

- func: linspace.Scalar_Tensor(Scalar start, Tensor end, int steps, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `linspace`, with a 0-dim tensor for its end.
  kind: explicit
  out: linspace.Scalar_Tensor_out

- func: logspace(Scalar start, Scalar end, int steps, float base=10.0, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `base` raised to each of `linspace(start, end, steps)`.
  kind: explicit
  out: logspace.out

- func: logspace.Tensor_Tensor(Tensor start, Tensor end, int steps, float base=10.0, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `logspace`, with 0-dim tensors for its ends.
  kind: explicit
  out: logspace.Tensor_Tensor_out

- func: logspace.Tensor_Scalar(Tensor start, Scalar end, int steps, float base=10.0, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `logspace`, with a 0-dim tensor for its start.
  kind: explicit
  out: logspace.Tensor_Scalar_out

- func: logspace.Scalar_Tensor(Scalar start, Tensor end, int steps, float base=10.0, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: >
    `logspace`, with a 0-dim tensor for its end.
  kind: explicit
  out: logspace.Scalar_Tensor_out

- func: eye(int n, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: An identity matrix.
  kind: explicit
  out: eye.out

- func: eye.m(int n, int m, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: A matrix of `n` rows and `m` columns, with ones on its diagonal.
  kind: explicit
  out: eye.m_out

# Random numbers

- func: tril_indices(int row, int col, int offset=0, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: The rows and the columns of the elements that `tril` keeps.
  kind: explicit

- func: triu_indices(int row, int col, int offset=0, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: The rows and the columns of the elements that `triu` keeps.
  kind: explicit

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

- func: exponential_(Tensor(a!) self, float lambd=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with draws from the exponential distribution of rate `lambd`.
  variants: method
  kind: kernel

- func: bernoulli_.float(Tensor(a!) self, float p=0.5, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with ones, each with probability `p`, and otherwise zeros.
  variants: method
  kind: kernel

- func: bernoulli_.Tensor(Tensor(a!) self, Tensor p, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with ones, each with its probability in `p`, and otherwise zeros.
  variants: method
  kind: kernel

- func: bernoulli(Tensor self, *, Generator? generator=None) -> Tensor
  doc: Draws a one or a zero for each element, which is the probability of a one.
  variants: function, method
  kind: explicit
  out: bernoulli.out

- func: bernoulli.p(Tensor self, float p, *, Generator? generator=None) -> Tensor
  doc: Ones with probability `p`, and otherwise zeros, in the likeness of `self`.
  variants: function, method
  kind: explicit

- func: multinomial(Tensor self, int num_samples, bool replacement=False, *, Generator? generator=None) -> Tensor
  doc: Draws indices, each as likely as its weight in a vector or in each row of a matrix.
  variants: function, method
  kind: explicit
  out: multinomial.out

- func: normal.float_float(float mean, float std, int[] size, *, Generator? generator=None, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from one normal distribution.
  kind: explicit
  out: normal.float_float_out

- func: normal.Tensor_float(Tensor mean, float std=1, *, Generator? generator=None) -> Tensor
  doc: Draws from a normal distribution around each element of `mean`.
  kind: explicit
  out: normal.Tensor_float_out

- func: normal.float_Tensor(float mean, Tensor std, *, Generator? generator=None) -> Tensor
  doc: Draws from a normal distribution for each standard deviation in `std`.
  kind: explicit
  out: normal.float_Tensor_out

- func: normal.Tensor_Tensor(Tensor mean, Tensor std, *, Generator? generator=None) -> Tensor
  doc: Draws from a normal distribution for each pair of `mean` and `std`.
  kind: explicit
  out: normal.Tensor_Tensor_out

- func: log_normal_(Tensor(a!) self, float mean=1, float std=2, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills it with numbers whose logarithms are normal.
  variants: method
  kind: explicit

- func: cauchy_(Tensor(a!) self, float median=0, float sigma=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills it from a Cauchy distribution.
  variants: method
  kind: explicit

- func: geometric_(Tensor(a!) self, float p, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills it with the numbers of trials up to a first success.
  variants: method
  kind: explicit

- func: poisson(Tensor self, Generator? generator=None) -> Tensor
  doc: A draw from a Poisson distribution for each rate.
  kind: explicit

- func: binomial(Tensor count, Tensor prob, Generator? generator=None) -> Tensor
  doc: How many of `count` trials succeed, if each does with the probability `prob`.
  kind: explicit

- func: _standard_gamma(Tensor self, Generator? generator=None) -> Tensor
  doc: A draw from a gamma distribution of scale 1 for each shape.
  kind: explicit

- func: _standard_gamma_grad(Tensor self, Tensor output) -> Tensor
  doc: How fast such a draw moves with its shape, if it keeps its quantile.
  kind: explicit

- func: dropout(Tensor input, float p, bool train) -> Tensor
  doc: In training, zeroes each element with probability `p`, and scales up the others.

- func: dropout_(Tensor(a!) self, float p, bool train) -> Tensor(a!)
  doc: The in-place form of `dropout`.

- func: alpha_dropout(Tensor input, float p, bool train) -> Tensor
  doc: The dropout that suits `selu`, since it keeps a mean of 0 and a variance of 1.

- func: alpha_dropout_(Tensor(a!) self, float p, bool train) -> Tensor(a!)
  doc: The in-place form of `alpha_dropout`.

- func: feature_alpha_dropout(Tensor input, float p, bool train) -> Tensor
  doc: Like `alpha_dropout`, but for whole channels of a batch.

- func: feature_alpha_dropout_(Tensor(a!) self, float p, bool train) -> Tensor(a!)
  doc: The in-place form of `feature_alpha_dropout`.

- func: feature_dropout(Tensor input, float p, bool train) -> Tensor
  doc: Like `dropout`, but for whole channels of a batch.

- func: feature_dropout_(Tensor(a!) self, float p, bool train) -> Tensor(a!)
  doc: The in-place form of `feature_dropout`.

# Copies, conversions and changes of storage

- func: copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)
  doc: Writes the elements of `src`, broadcast and converted, into `self`.
  variants: method
  kind: kernel

- func: fill.Scalar(Tensor self, Scalar value) -> Tensor
  doc: >
    `value` in the likeness of `self`, as a step of the graph.
  kind: explicit

- func: fill.Tensor(Tensor self, Tensor value) -> Tensor
  doc: The value of a 0-dim tensor in the likeness of `self`.
  kind: explicit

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

- func: pin_memory(Tensor(a) self, Device? device=None) -> Tensor(a)
  doc: >
    `self` if it is in pinned host memory, and otherwise a copy that is. A device copies to and from
    such memory without making the host wait. `device` is ignored.
  variants: method

- func: _pin_memory(Tensor self, Device? device=None) -> Tensor
  doc: The copy that `pin_memory` makes when it must.
  kind: explicit

- func: is_pinned(Tensor self, Device? device=None) -> bool
  doc: Whether it is in pinned host memory. `device` is ignored.
  variants: method
  kind: explicit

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

- func: _reshape_alias(Tensor(a) self, int[] size, int[] stride) -> Tensor(a)
  doc: The view that `reshape` makes of a tensor that is not contiguous, with the strides it found.
  variants: function, method
  kind: kernel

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

- func: mH(Tensor(a) self) -> Tensor(a)
  doc: The conjugate transpose of each matrix, which for reals is `mT`.
  variants: method

- func: adjoint(Tensor(a) self) -> Tensor(a)
  doc: The same as `mH`.
  variants: function, method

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

- func: atleast_1d(Tensor self) -> Tensor
  doc: >
    `self`, as a vector if it is 0-dim.

- func: atleast_2d(Tensor self) -> Tensor
  doc: >
    `self`, as a matrix of one row if it has fewer dimensions.

- func: atleast_3d(Tensor self) -> Tensor
  doc: >
    `self`, with dimensions of size 1 added if it has fewer than three.

- func: atleast_1d.Sequence(Tensor[] tensors) -> Tensor[]
  doc: >
    `atleast_1d` of each tensor.

- func: atleast_2d.Sequence(Tensor[] tensors) -> Tensor[]
  doc: >
    `atleast_2d` of each tensor.

- func: atleast_3d.Sequence(Tensor[] tensors) -> Tensor[]
  doc: >
    `atleast_3d` of each tensor.

- func: meshgrid(Tensor[] tensors) -> Tensor[]
  doc: Each vector, expanded along its own dimension of the grid that they span.

- func: meshgrid.indexing(Tensor[] tensors, *, str indexing) -> Tensor[]
  doc: The same, where "xy" in place of "ij" exchanges the first two dimensions.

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

- func: narrow.Tensor(Tensor(a) self, int dim, Tensor start, int length) -> Tensor(a)
  doc: >
    `narrow`, with a 0-dim tensor for the start.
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

- func: tensor_split.sections(Tensor(a -> *) self, int sections, int dim=0) -> Tensor(a)[]
  doc: Exactly `sections` views along `dim`, whose lengths differ by one at most.
  variants: function, method

- func: tensor_split.indices(Tensor(a -> *) self, int[] indices, int dim=0) -> Tensor(a)[]
  doc: The views between these places along `dim`.
  variants: function, method

- func: tensor_split.tensor_indices_or_sections(Tensor(a -> *) self, Tensor tensor_indices_or_sections, int dim=0) -> Tensor(a)[]
  doc: Splits by a count if the tensor is 0-dim, and otherwise at its places.
  variants: function, method

- func: hsplit.int(Tensor(a -> *) self, int sections) -> Tensor(a)[]
  doc: Views of equally many columns.
  variants: function, method

- func: hsplit.array(Tensor(a -> *) self, int[] indices) -> Tensor(a)[]
  doc: Views of the columns between `indices`.
  variants: function, method

- func: vsplit.int(Tensor(a -> *) self, int sections) -> Tensor(a)[]
  doc: Views of equally many rows.
  variants: function, method

- func: vsplit.array(Tensor(a -> *) self, int[] indices) -> Tensor(a)[]
  doc: Views of the rows between `indices`.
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
  kind: explicit
  out: cat.out

- func: stack(Tensor[] tensors, int dim=0) -> Tensor
  doc: Joins tensors of equal sizes along a new dimension.
  kind: explicit
  out: stack.out

- func: hstack(Tensor[] tensors) -> Tensor
  doc: Joins vectors end to end, and other tensors along their second dimension.
  out: hstack.out

- func: vstack(Tensor[] tensors) -> Tensor
  doc: Joins along the first dimension, where a vector counts as a row.
  out: vstack.out

- func: dstack(Tensor[] tensors) -> Tensor
  doc: Joins along the third dimension, after `atleast_3d`.
  out: dstack.out

# Rearranging

- func: column_stack(Tensor[] tensors) -> Tensor
  doc: Joins side by side, taking each vector as a column.

- func: block_diag(Tensor[] tensors) -> Tensor
  doc: A matrix with these matrices along its diagonal, and zeros elsewhere.

- func: cartesian_prod(Tensor[] tensors) -> Tensor
  doc: A row for each way to pick one element from each vector.

- func: flip(Tensor self, int[] dims) -> Tensor
  doc: A copy that is reversed along `dims`.
  variants: function, method
  kind: explicit

- func: fliplr(Tensor self) -> Tensor
  doc: A copy that is reversed along the second dimension.
  variants: function, method

- func: flipud(Tensor self) -> Tensor
  doc: A copy that is reversed along the first dimension.
  variants: function, method

- func: rot90(Tensor self, int k=1, int[] dims=[0,1]) -> Tensor
  doc: Turns it by `k` right angles, from the first of `dims` towards the second.
  variants: function, method
  kind: explicit

- func: roll(Tensor self, int[1] shifts, int[1] dims=[]) -> Tensor
  doc: A copy that is shifted round along `dims`, or as a flat vector if there are none.
  variants: function, method
  kind: explicit

- func: repeat(Tensor self, int[] repeats) -> Tensor
  doc: Copies of `self` side by side, `repeats[d]` of them along each dimension.
  variants: method
  kind: explicit

- func: tile(Tensor self, int[] dims) -> Tensor
  doc: Like `repeat`, but the leading dimensions may be left out.
  variants: function, method

- func: repeat_interleave.Tensor(Tensor repeats, *, int? output_size=None) -> Tensor
  doc: Each index `i`, `repeats[i]` times over.
  kind: explicit

- func: repeat_interleave.self_Tensor(Tensor self, Tensor repeats, int? dim=None, *, int? output_size=None) -> Tensor
  doc: Each slice along `dim`, as many times over as its count in `repeats`.
  variants: function, method

- func: repeat_interleave.self_int(Tensor self, int repeats, int? dim=None, *, int? output_size=None) -> Tensor
  doc: Each slice along `dim`, `repeats` times over.
  variants: function, method

- func: tril(Tensor self, int diagonal=0) -> Tensor
  doc: A copy of each matrix with zeros above a diagonal.
  variants: function, method
  kind: explicit
  inplace: tril_
  out: tril.out

- func: triu(Tensor self, int diagonal=0) -> Tensor
  doc: A copy of each matrix with zeros below a diagonal.
  variants: function, method
  kind: explicit
  inplace: triu_
  out: triu.out

- func: diag(Tensor self, int diagonal=0) -> Tensor
  doc: The matrix with a vector on a diagonal, or a copy of a matrix's diagonal.
  variants: function, method
  out: diag.out

- func: diagflat(Tensor self, int offset=0) -> Tensor
  doc: A matrix with all the elements on one diagonal.
  variants: function, method

- func: diag_embed(Tensor self, int offset=0, int dim1=-2, int dim2=-1) -> Tensor
  doc: Matrices of zeros, with the last dimension of `self` on a diagonal.
  variants: function, method
  kind: explicit

- func: diagonal_copy(Tensor self, int offset=0, int dim1=0, int dim2=1) -> Tensor
  doc: A copy of what `diagonal` sees.
  kind: explicit

- func: constant_pad_nd(Tensor self, int[] pad, Scalar value=0) -> Tensor
  doc: Adds `value` before and after the last dimensions, the last first. A negative pad crops.
  kind: explicit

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

- func: index_copy(Tensor self, int dim, Tensor index, Tensor source) -> Tensor
  doc: A copy of `self` with each slice of `source` written at `index`.
  variants: function, method
  kind: explicit
  inplace: index_copy_
  native_inplace: true
  out: index_copy.out

- func: index_fill.int_Scalar(Tensor self, int dim, Tensor index, Scalar value) -> Tensor
  doc: A copy of `self` with `value` in the slices that `index` lists.
  variants: function, method
  kind: explicit
  inplace: index_fill_.int_Scalar
  native_inplace: true

- func: index_fill.int_Tensor(Tensor self, int dim, Tensor index, Tensor value) -> Tensor
  doc: A copy of `self` with the value of a 0-dim tensor in the slices that `index` lists.
  variants: function, method
  kind: explicit
  inplace: index_fill_.int_Tensor
  native_inplace: true

- func: take(Tensor self, Tensor index) -> Tensor
  doc: Picks elements as if `self` were a flat vector.
  variants: function, method
  kind: explicit
  out: take.out

- func: take_along_dim(Tensor self, Tensor indices, int? dim=None) -> Tensor
  doc: Like `gather`, but it broadcasts, and an index may count from the end.
  variants: function, method
  out: take_along_dim.out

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

- func: scatter.reduce(Tensor self, int dim, Tensor index, Tensor src, *, str reduce) -> Tensor
  doc: Like `scatter`, but it combines with what is there, by "add" or "multiply".
  variants: function, method
  kind: explicit
  inplace: scatter_.reduce
  native_inplace: true
  out: scatter.reduce_out

- func: scatter.value_reduce(Tensor self, int dim, Tensor index, Scalar value, *, str reduce) -> Tensor
  doc: Like `scatter`, but it combines with what is there, by "add" or "multiply".
  variants: function, method
  kind: explicit
  inplace: scatter_.value_reduce
  native_inplace: true
  out: scatter.value_reduce_out

- func: scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor
  doc: A copy of `self` with `src` added where `gather` would read.
  variants: function, method
  kind: explicit
  inplace: scatter_add_
  native_inplace: true
  out: scatter_add.out

- func: scatter_reduce.two(Tensor self, int dim, Tensor index, Tensor src, str reduce, *, bool include_self=True) -> Tensor
  doc: Like `scatter`, but elements that meet give their "sum", "prod", "mean", "amax" or "amin".
  variants: function, method
  kind: explicit
  inplace: scatter_reduce_.two

- func: index_reduce(Tensor self, int dim, Tensor index, Tensor source, str reduce, *, bool include_self=True) -> Tensor
  doc: Like `index_add`, but slices that meet give their "prod", "mean", "amax" or "amin".
  variants: function, method
  kind: explicit
  inplace: index_reduce_

- func: nonzero(Tensor self) -> Tensor
  doc: The indices of the elements that are not zero, one to a row.
  variants: function, method
  kind: kernel
  out: nonzero.out

- func: argwhere(Tensor self) -> Tensor
  doc: The same as `nonzero`.
  variants: function, method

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

- func: masked_scatter(Tensor self, Tensor mask, Tensor source) -> Tensor
  doc: A copy of `self` with the elements of `source`, in order, wherever `mask` is true.
  variants: function, method
  kind: explicit
  inplace: masked_scatter_
  native_inplace: true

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

- func: sgn(Tensor self) -> Tensor
  doc: The same as `sign`, for the dtypes that there are.
  variants: function, method
  kind: structured
  inplace: sgn_
  out: sgn.out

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

- func: erfinv(Tensor self) -> Tensor
  doc: The inverse of the error function.
  variants: function, method
  kind: structured
  inplace: erfinv_
  out: erfinv.out

- func: lgamma(Tensor self) -> Tensor
  doc: The logarithm of the magnitude of the gamma function.
  variants: function, method
  kind: structured
  inplace: lgamma_
  out: lgamma.out

- func: digamma(Tensor self) -> Tensor
  doc: The derivative of `lgamma`.
  variants: function, method
  kind: structured
  inplace: digamma_
  out: digamma.out

- func: polygamma(int n, Tensor self) -> Tensor
  doc: The derivative of order `n` of `digamma`.
  variants: function, method
  kind: structured
  out: polygamma.out

- func: sinc(Tensor self) -> Tensor
  doc: The sine of `pi * x` over `pi * x`, and 1 at 0.
  variants: function, method
  kind: explicit

- func: deg2rad(Tensor self) -> Tensor
  doc: Degrees as radians.
  variants: function, method
  kind: explicit

- func: rad2deg(Tensor self) -> Tensor
  doc: Radians as degrees.
  variants: function, method
  kind: explicit

- func: sigmoid(Tensor self) -> Tensor
  doc: The logistic function, `1 / (1 + exp(-x))`.
  variants: function, method
  kind: structured
  inplace: sigmoid_
  out: sigmoid.out

- func: logit(Tensor self, float? eps=None) -> Tensor
  doc: The inverse of `sigmoid`, after clamping to `eps` from 0 and 1 if that is given.
  variants: function, method
  kind: structured
  inplace: logit_
  out: logit.out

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

- func: round.decimals(Tensor self, *, int decimals) -> Tensor
  doc: Rounds to a number of decimal places, which may be negative.
  variants: function, method
  kind: structured
  inplace: round_.decimals
  out: round.decimals_out

- func: frac(Tensor self) -> Tensor
  doc: What `trunc` cuts off.
  variants: function, method
  kind: structured
  inplace: frac_
  out: frac.out

- func: nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor
  doc: Replaces NaN and the infinities, by default with zero and the dtype's extremes.
  variants: function, method
  kind: structured
  inplace: nan_to_num_
  out: nan_to_num.out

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

- func: isposinf(Tensor self) -> Tensor
  doc: Whether each element is positive infinity.
  variants: function, method

- func: isneginf(Tensor self) -> Tensor
  doc: Whether each element is negative infinity.
  variants: function, method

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
  cpp_required: min
  variants: function, method
  kind: structured
  inplace: clamp_
  out: clamp.out

- func: clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor
  doc: Limits each element to its own range.
  variants: function, method
  kind: structured
  inplace: clamp_.Tensor
  out: clamp.Tensor_out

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

- func: clamp_min.Tensor(Tensor self, Tensor min) -> Tensor
  doc: Raises each element to at least its own `min`.
  variants: function, method
  kind: structured
  inplace: clamp_min_.Tensor
  out: clamp_min.Tensor_out

- func: clamp_max.Tensor(Tensor self, Tensor max) -> Tensor
  doc: Lowers each element to at most its own `max`.
  variants: function, method
  kind: structured
  inplace: clamp_max_.Tensor
  out: clamp_max.Tensor_out

- func: fmax(Tensor self, Tensor other) -> Tensor
  doc: The larger of each pair. NaN loses.
  variants: function, method
  kind: structured
  out: fmax.out

- func: fmin(Tensor self, Tensor other) -> Tensor
  doc: The smaller of each pair. NaN loses.
  variants: function, method
  kind: structured
  out: fmin.out

- func: atan2(Tensor self, Tensor other) -> Tensor
  doc: The angle of the point whose y is `self` and whose x is `other`.
  variants: function, method
  kind: structured
  inplace: atan2_
  out: atan2.out

- func: hypot(Tensor self, Tensor other) -> Tensor
  doc: The distance of the point (`self`, `other`) from the origin.
  variants: function, method
  kind: structured
  inplace: hypot_
  out: hypot.out

- func: copysign.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The magnitude of `self` with the sign of `other`.
  variants: function, method
  kind: structured
  inplace: copysign_.Tensor
  out: copysign.out

- func: copysign.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The magnitude of `self` with the sign of `other`.
  variants: function, method
  wraps: copysign.Tensor
  inplace: copysign_.Scalar
  out: copysign.Scalar_out

- func: logaddexp(Tensor self, Tensor other) -> Tensor
  doc: >
    `log(exp(self) + exp(other))`, computed without overflow.
  variants: function, method
  kind: structured
  out: logaddexp.out

- func: heaviside(Tensor self, Tensor values) -> Tensor
  doc: 0 below zero, 1 above it, and `values` at it.
  variants: function, method
  kind: explicit

- func: xlogy.Tensor(Tensor self, Tensor other) -> Tensor
  doc: >
    `self * log(other)`, which is zero where `self` is.
  variants: function, method
  kind: structured
  inplace: xlogy_.Tensor
  out: xlogy.OutTensor

- func: xlogy.Scalar_Self(Scalar self, Tensor other) -> Tensor
  doc: >
    `self * log(other)`, which is zero where `self` is.
  wraps: xlogy.Tensor
  out: xlogy.OutScalar_Self

- func: xlogy.Scalar_Other(Tensor self, Scalar other) -> Tensor
  doc: >
    `self * log(other)`, which is zero where `self` is.
  variants: function, method
  wraps: xlogy.Tensor
  inplace: xlogy_.Scalar_Other
  out: xlogy.OutScalar_Other

- func: lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor
  doc: The point that is `weight` of the way from `self` to `end`.
  variants: function, method
  kind: structured
  inplace: lerp_.Tensor
  out: lerp.Tensor_out

- func: lerp.Scalar(Tensor self, Tensor end, Scalar weight) -> Tensor
  doc: The point that is `weight` of the way from `self` to `end`.
  variants: function, method
  wraps: lerp.Tensor
  inplace: lerp_.Scalar
  out: lerp.Scalar_out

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

- func: bitwise_and.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The bits that both have.
  wraps: bitwise_and.Tensor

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

- func: bitwise_or.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The bits that either has.
  wraps: bitwise_or.Tensor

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

- func: bitwise_xor.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The bits that only one has.
  wraps: bitwise_xor.Tensor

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

- func: bitwise_left_shift.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` up.
  wraps: bitwise_left_shift.Tensor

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

- func: bitwise_right_shift.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` down, keeping the sign.
  wraps: bitwise_right_shift.Tensor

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

- func: aminmax(Tensor self, *, int? dim=None, bool keepdim=False) -> (Tensor min, Tensor max)
  doc: The smallest and the largest elements, along `dim` or of all.
  variants: function, method
  kind: explicit
  out: aminmax.out

- func: prod(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The product of all elements. Integers are multiplied as Long.
  variants: function, method
  kind: explicit

- func: prod.dim_int(Tensor self, int dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The products along `dim`.
  variants: function, method
  kind: kernel
  out: prod.int_out

- func: nansum(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The sums along `dim`, where NaN counts as zero.
  variants: function, method
  kind: explicit
  out: nansum.out

- func: nanmean(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The mean along `dim` of the elements that are not NaN.
  variants: function, method

- func: count_nonzero.dim_IntList(Tensor self, int[] dim) -> Tensor
  doc: How many elements along `dim` are not zero.
  variants: function, method
  kind: explicit

- func: count_nonzero(Tensor self, int? dim=None) -> Tensor
  doc: How many elements are not zero, along `dim` or of all.
  variants: function, method
  kind: explicit

- func: trace(Tensor self) -> Tensor
  doc: The sum of the diagonal of a matrix.
  variants: function, method
  kind: explicit

- func: logsumexp(Tensor self, int[1] dim, bool keepdim=False) -> Tensor
  doc: >
    `log(sum(exp(self)))` along `dim`, computed without overflow.
  variants: function, method
  kind: explicit
  out: logsumexp.out

# Statistics and norms

- func: var.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  doc: The variance along `dim`. It divides by the count less `correction`, which is 1 by default.
  variants: function, method
  kind: kernel
  out: var.correction_out

- func: var(Tensor self, bool unbiased=True) -> Tensor
  doc: The variance of all elements.
  variants: function, method
  cpp_required: unbiased

- func: var.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  doc: The variance along `dim`.
  variants: function, method
  cpp_required: unbiased
  out: var.out

- func: std.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  doc: The square root of `var`.
  variants: function, method
  kind: kernel
  out: std.correction_out

- func: std(Tensor self, bool unbiased=True) -> Tensor
  doc: The standard deviation of all elements.
  variants: function, method
  cpp_required: unbiased

- func: std.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  doc: The standard deviation along `dim`.
  variants: function, method
  cpp_required: unbiased
  out: std.out

- func: var_mean.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> (Tensor, Tensor)
  doc: >
    `var`, and the mean.
  kind: kernel

- func: var_mean(Tensor self, bool unbiased=True) -> (Tensor, Tensor)
  doc: The variance and the mean of all elements.
  cpp_required: unbiased

- func: var_mean.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> (Tensor, Tensor)
  doc: The variance and the mean along `dim`.
  cpp_required: unbiased

- func: std_mean.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> (Tensor, Tensor)
  doc: >
    `std`, and the mean.
  kind: kernel

- func: std_mean(Tensor self, bool unbiased=True) -> (Tensor, Tensor)
  doc: The standard deviation and the mean of all elements.
  cpp_required: unbiased

- func: std_mean.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> (Tensor, Tensor)
  doc: The standard deviation and the mean along `dim`.
  cpp_required: unbiased

- func: linalg_vector_norm(Tensor self, Scalar ord=2, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The norm of order `ord` of the elements along `dim`.
  module: linalg
  kind: explicit
  out: linalg_vector_norm.out

- func: linalg_norm(Tensor self, Scalar? ord=None, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The norm of vectors, or of matrices.
  module: linalg
  out: linalg_norm.out

- func: linalg_norm.ord_str(Tensor self, str ord, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The Frobenius norm ("fro") or the nuclear norm ("nuc") of matrices.
  module: linalg
  out: linalg_norm.ord_str_out

- func: norm.Scalar(Tensor self, Scalar p=2) -> Tensor
  doc: The norm of order `p` of all elements.
  variants: function, method
  kind: explicit

- func: norm.ScalarOpt_dim(Tensor self, Scalar? p, int[1] dim, bool keepdim=False) -> Tensor
  doc: The norm of order `p` along `dim`.
  variants: function, method
  kind: explicit
  out: norm.out

- func: norm.ScalarOpt_dtype(Tensor self, Scalar? p, *, ScalarType dtype) -> Tensor
  doc: The norm of order `p` of all elements, computed in `dtype`.
  variants: function, method
  kind: explicit

- func: norm.ScalarOpt_dim_dtype(Tensor self, Scalar? p, int[1] dim, bool keepdim, *, ScalarType dtype) -> Tensor
  doc: The norm of order `p` along `dim`, computed in `dtype`.
  variants: function, method
  kind: explicit
  out: norm.dtype_out

# Scans

- func: dist(Tensor self, Tensor other, Scalar p=2) -> Tensor
  doc: The norm of order `p` of the difference.
  variants: function, method
  kind: explicit

- func: cdist(Tensor x1, Tensor x2, float p=2, int? compute_mode=None) -> Tensor
  doc: The distance of order `p` from each row of `x1` to each row of `x2`.

- func: _cdist_forward(Tensor x1, Tensor x2, float p, int? compute_mode) -> Tensor
  doc: The part of `cdist` that autograd records.
  kind: explicit

- func: cov(Tensor self, *, int correction=1, Tensor? fweights=None, Tensor? aweights=None) -> Tensor
  doc: The covariances of the rows. Each column is an observation, which may be weighted.
  variants: function, method

- func: corrcoef(Tensor self) -> Tensor
  doc: The correlation coefficients of the rows.
  variants: function, method

- func: cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
  doc: The running sums along `dim`. Integers are summed as Long.
  variants: function, method
  kind: kernel
  inplace: cumsum_
  out: cumsum.out

- func: cumprod(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
  doc: The running products along `dim`. Integers are multiplied as Long.
  variants: function, method
  kind: kernel
  inplace: cumprod_
  out: cumprod.out

- func: cummax(Tensor self, int dim) -> (Tensor values, Tensor indices)
  doc: The largest element so far along `dim`, and the last place where it stood. NaN wins.
  variants: function, method
  kind: kernel
  out: cummax.out

- func: cummin(Tensor self, int dim) -> (Tensor values, Tensor indices)
  doc: The smallest element so far along `dim`, and the last place where it stood. NaN wins.
  variants: function, method
  kind: kernel
  out: cummin.out

- func: logcumsumexp(Tensor self, int dim) -> Tensor
  doc: The logarithms of the running sums of exponentials, without overflow.
  variants: function, method
  kind: explicit

- func: trapezoid.x(Tensor y, Tensor x, *, int dim=-1) -> Tensor
  doc: The area under the straight lines that join the points `(x, y)`.

- func: trapezoid.dx(Tensor y, *, Scalar dx=1, int dim=-1) -> Tensor
  doc: The same for points that are `dx` apart.

- func: cumulative_trapezoid.x(Tensor y, Tensor x, *, int dim=-1) -> Tensor
  doc: The area of `trapezoid` up to each point after the first.

- func: cumulative_trapezoid.dx(Tensor y, *, Scalar dx=1, int dim=-1) -> Tensor
  doc: The same for points that are `dx` apart.

- func: diff(Tensor self, int n=1, int dim=-1, Tensor? prepend=None, Tensor? append=None) -> Tensor
  doc: The differences of neighbours along `dim`, taken `n` times.
  variants: function, method
  out: diff.out

# Sorting, searching and counting

- func: sort(Tensor self, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
  doc: The elements in order along `dim`, and where they stood. NaN counts as the largest.
  variants: function, method
  kind: explicit
  out: sort.values

- func: sort.stable(Tensor self, *, bool? stable, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
  doc: The same as `sort`, which always keeps equal elements in their order.
  variants: function, method
  kind: kernel
  out: sort.values_stable

- func: argsort(Tensor self, int dim=-1, bool descending=False) -> Tensor
  doc: The places that `sort` gives.
  variants: function, method

- func: argsort.stable(Tensor self, *, bool stable, int dim=-1, bool descending=False) -> Tensor
  doc: The places that `sort` gives.
  variants: function, method
  out: argsort.stable_out

- func: topk(Tensor self, int k, int dim=-1, bool largest=True, bool sorted=True) -> (Tensor values, Tensor indices)
  doc: The `k` largest or smallest elements along `dim`, in order, and where they stood.
  variants: function, method
  kind: kernel
  out: topk.values

- func: kthvalue(Tensor self, int k, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The `k`th smallest element along `dim`, counting from 1, and where it stood.
  variants: function, method
  kind: kernel
  out: kthvalue.values

- func: median(Tensor self) -> Tensor
  doc: The lower middle of all elements. NaN wins.
  variants: function, method
  kind: explicit

- func: median.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The lower middle elements along `dim`, and where they stood. NaN wins.
  variants: function, method
  kind: kernel
  out: median.dim_values

- func: nanmedian(Tensor self) -> Tensor
  doc: The lower middle one of the elements that are not NaN.
  variants: function, method
  kind: explicit

- func: nanmedian.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The same along `dim`, and where they stood.
  variants: function, method
  kind: explicit

- func: mode(Tensor self, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The smallest of the commonest elements along `dim`, and the last place where it stood.
  variants: function, method
  kind: explicit

- func: quantile(Tensor self, Tensor q, int? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
  doc: The values below which the fractions `q` of the elements lie. NaN wins.
  variants: function, method

- func: quantile.scalar(Tensor self, float q, int? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
  doc: The same for one fraction.
  variants: function, method

- func: nanquantile(Tensor self, Tensor q, int? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
  doc: The quantiles of the elements that are not NaN.
  variants: function, method

- func: nanquantile.scalar(Tensor self, float q, int? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
  doc: The same for one fraction.
  variants: function, method

- func: searchsorted.Tensor(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor
  doc: Where each element would go in its row of `sorted_sequence`, to keep that in order.
  kind: kernel
  out: searchsorted.Tensor_out

- func: searchsorted.Scalar(Tensor sorted_sequence, Scalar self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor
  doc: Where a number would go in `sorted_sequence`, to keep that in order.
  kind: explicit
  out: searchsorted.Scalar_out

- func: bucketize.Tensor(Tensor self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor
  doc: >
    `searchsorted` in one vector of boundaries.
  kind: explicit
  out: bucketize.Tensor_out

- func: isin.Tensor_Tensor(Tensor elements, Tensor test_elements, *, bool assume_unique=False, bool invert=False) -> Tensor
  doc: Whether each of `elements` is among `test_elements`.
  kind: explicit

- func: isin.Tensor_Scalar(Tensor elements, Scalar test_element, *, bool assume_unique=False, bool invert=False) -> Tensor
  doc: Whether each of `elements` is `test_element`.

- func: histc(Tensor self, int bins=100, Scalar min=0, Scalar max=0) -> Tensor
  doc: How many elements fall in each of `bins` equal parts of a range, by default their own.
  variants: function, method
  kind: explicit

- func: bincount(Tensor self, Tensor? weights=None, int minlength=0) -> Tensor
  doc: How often each integer from 0 up occurs, or the sum of its weights.
  variants: function, method
  kind: explicit

- func: _unique2(Tensor self, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)
  doc: >
    The distinct elements in order, and if asked, each element's place among them and their counts.
  kind: explicit

- func: unique_dim(Tensor self, int dim, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)
  doc: Like `_unique2`, for the slices along `dim`.
  kind: explicit

- func: unique_consecutive(Tensor self, bool return_inverse=False, bool return_counts=False, int? dim=None) -> (Tensor, Tensor, Tensor)
  doc: Like `_unique2` and `unique_dim`, but it only merges equal neighbours.
  kind: explicit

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

- func: vdot(Tensor self, Tensor other) -> Tensor
  doc: For reals, the same as `dot`.
  variants: function, method

- func: inner(Tensor self, Tensor other) -> Tensor
  doc: Sums products over the last dimension of each.
  variants: function, method

- func: kron(Tensor self, Tensor other) -> Tensor
  doc: The Kronecker product, in which each element of `self` scales a copy of `other`.
  variants: function, method
  out: kron.out

- func: tensordot(Tensor self, Tensor other, int[] dims_self, int[] dims_other) -> Tensor
  doc: Sums the products over pairs of dimensions, and keeps the other dimensions of both.
  out: tensordot.out

- func: einsum(str equation, Tensor[] tensors, *, int[]? path=None) -> Tensor
  doc: Sums products as an equation such as "ij,jk->ik" says, from left to right.

- func: linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor
  doc: >
    `input @ weight.t() + bias`.
  module: nn
  out: linear.out

# Linear algebra. Each takes a matrix or a stack of them.

- func: linalg_solve(Tensor A, Tensor B, *, bool left=True) -> Tensor
  doc: The `X` for which `A X = B`, or `X A = B` if not `left`. `B` may hold vectors.
  module: linalg
  out: linalg_solve.out

- func: linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False) -> (Tensor result, Tensor info)
  doc: The same, but a singular matrix only makes its `info` positive.
  module: linalg

- func: _linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False) -> (Tensor result, Tensor LU, Tensor pivots, Tensor info)
  doc: The kernel of `linalg_solve`.
  kind: kernel

- func: linalg_solve_triangular(Tensor self, Tensor B, *, bool upper, bool left=True, bool unitriangular=False) -> Tensor
  doc: Like `linalg_solve`, but it reads only one triangle, and needs no factorisation.
  module: linalg
  kind: kernel

- func: linalg_inv(Tensor A) -> Tensor
  doc: The inverse.
  module: linalg
  out: linalg_inv.out

- func: linalg_inv_ex(Tensor A, *, bool check_errors=False) -> (Tensor inverse, Tensor info)
  doc: The same, but a singular matrix only makes its `info` positive.
  module: linalg
  kind: kernel

- func: inverse(Tensor self) -> Tensor
  doc: The same as `linalg_inv`.
  variants: function, method

- func: linalg_lu_factor(Tensor A, *, bool pivot=True) -> (Tensor LU, Tensor pivots)
  doc: The two triangles of Gaussian elimination in one matrix, and the rows that it exchanged.
  module: linalg

- func: linalg_lu_factor_ex(Tensor A, *, bool pivot=True, bool check_errors=False) -> (Tensor LU, Tensor pivots, Tensor info)
  doc: The same, but a zero pivot only makes its `info` positive.
  module: linalg
  kind: kernel

- func: linalg_lu_solve(Tensor LU, Tensor pivots, Tensor B, *, bool left=True, bool adjoint=False) -> Tensor
  doc: Like `linalg_solve`, given the results of `linalg_lu_factor`.
  module: linalg
  kind: kernel

- func: linalg_det(Tensor A) -> Tensor
  doc: The determinant.
  module: linalg
  out: linalg_det.out

- func: _linalg_det(Tensor A) -> (Tensor result, Tensor LU, Tensor pivots)
  doc: The kernel of `linalg_det`.
  kind: kernel

- func: det(Tensor self) -> Tensor
  doc: The same as `linalg_det`.
  variants: function, method

- func: linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet)
  doc: The sign of the determinant, and the logarithm of its magnitude.
  module: linalg

- func: _linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet, Tensor LU, Tensor pivots)
  doc: The kernel of `linalg_slogdet`.
  kind: kernel

- func: slogdet(Tensor self) -> (Tensor sign, Tensor logabsdet)
  doc: The same as `linalg_slogdet`.
  variants: function, method

- func: logdet(Tensor self) -> Tensor
  doc: The logarithm of the determinant, which is NaN if that is negative.
  variants: function, method

- func: linalg_cholesky(Tensor self, *, bool upper=False) -> Tensor
  doc: The triangle `L` for which `L L^T` is this positive-definite matrix.
  module: linalg
  out: linalg_cholesky.out

- func: linalg_cholesky_ex(Tensor self, *, bool upper=False, bool check_errors=False) -> (Tensor L, Tensor info)
  doc: The same, but a matrix that is not positive-definite only makes its `info` positive.
  module: linalg
  kind: kernel

- func: cholesky_solve(Tensor self, Tensor input2, bool upper=False) -> Tensor
  doc: The `X` for which `A X = self`, where `input2` is the Cholesky factor of `A`.
  variants: function, method
  kind: kernel

- func: cholesky_inverse(Tensor self, bool upper=False) -> Tensor
  doc: The inverse of the matrix whose Cholesky factor this is.
  variants: function, method
  kind: kernel

- func: linalg_qr(Tensor A, str mode="reduced") -> (Tensor Q, Tensor R)
  doc: >
    Orthonormal columns and an upper triangle whose product is `A`. The mode "complete" makes `Q`
    square, and "r" leaves it out.
  module: linalg
  kind: kernel

- func: linalg_svd(Tensor A, bool full_matrices=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)
  doc: The singular values, largest first, between their left and right vectors.
  module: linalg

- func: linalg_svdvals(Tensor A, *, str? driver=None) -> Tensor
  doc: The singular values, largest first.
  module: linalg

- func: _linalg_svd(Tensor A, bool full_matrices=False, bool compute_uv=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)
  doc: The kernel of `linalg_svd` and `linalg_svdvals`.
  kind: kernel

- func: svd(Tensor self, bool some=True, bool compute_uv=True) -> (Tensor U, Tensor S, Tensor V)
  doc: The older form of `linalg_svd`, whose right vectors are columns.
  variants: function, method

- func: linalg_eigh(Tensor self, str UPLO="L") -> (Tensor eigenvalues, Tensor eigenvectors)
  doc: >
    The eigenvalues, smallest first, and eigenvectors of the symmetric matrix that has this lower
    ("L") or upper ("U") triangle.
  module: linalg

- func: linalg_eigvalsh(Tensor self, str UPLO="L") -> Tensor
  doc: The eigenvalues of `linalg_eigh` alone.
  module: linalg

- func: _linalg_eigh(Tensor A, str UPLO="L", bool compute_v=True) -> (Tensor eigenvalues, Tensor eigenvectors)
  doc: The kernel of `linalg_eigh` and `linalg_eigvalsh`.
  kind: kernel

- func: linalg_lstsq(Tensor self, Tensor b, float? rcond=None, *, str? driver=None) -> (Tensor solution, Tensor residuals, Tensor rank, Tensor singular_values)
  doc: >
    The shortest `X` that brings `self X` nearest to `b`. `driver` picks which other results are
    filled.
  module: linalg
  kind: explicit

- func: linalg_pinv.atol_rtol_tensor(Tensor self, *, Tensor? atol=None, Tensor? rtol=None, bool hermitian=False) -> Tensor
  doc: The pseudoinverse. A singular value counts as zero up to `atol`, or `rtol` times the largest.
  module: linalg
  kind: explicit

- func: linalg_pinv.atol_rtol_float(Tensor self, *, float? atol=None, float? rtol=None, bool hermitian=False) -> Tensor
  doc: The same with tolerances that are numbers.
  module: linalg
  cpp_required: atol, rtol

- func: linalg_pinv(Tensor self, float rcond, bool hermitian=False) -> Tensor
  doc: The same with `rcond` for `rtol`.
  module: linalg

- func: pinverse(Tensor self, float rcond=1e-15) -> Tensor
  doc: The same as `linalg_pinv`.
  variants: function, method

- func: linalg_matrix_rank.atol_rtol_tensor(Tensor input, *, Tensor? atol=None, Tensor? rtol=None, bool hermitian=False) -> Tensor
  doc: How many singular values `linalg_pinv` would keep.
  module: linalg

- func: linalg_matrix_rank.atol_rtol_float(Tensor self, *, float? atol=None, float? rtol=None, bool hermitian=False) -> Tensor
  doc: The same with tolerances that are numbers.
  module: linalg
  cpp_required: atol, rtol

- func: linalg_matrix_rank(Tensor self, float tol, bool hermitian=False) -> Tensor
  doc: The same with `tol` for `atol`.
  module: linalg

- func: linalg_matrix_norm(Tensor self, Scalar ord, int[] dim=[-2,-1], bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: >
    The largest sum of a column (1) or a row (inf), or singular value (2). A negative order takes
    the smallest.
  module: linalg

- func: linalg_matrix_norm.str_ord(Tensor self, str ord="fro", int[] dim=[-2,-1], bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The Frobenius norm ("fro"), or the sum of the singular values ("nuc").
  module: linalg

- func: linalg_cond(Tensor self, Scalar? p=None) -> Tensor
  doc: The condition number, which is the norm of order `p` times that of the inverse.
  module: linalg

- func: linalg_cond.p_str(Tensor self, str p) -> Tensor
  doc: The same for a norm that has a name.
  module: linalg

- func: linalg_matrix_power(Tensor self, int n) -> Tensor
  doc: The product of `n` copies of it, or of its inverse if `n` is negative.
  module: linalg

- func: matrix_power(Tensor self, int n) -> Tensor
  doc: The same as `linalg_matrix_power`.
  variants: function, method

- func: linalg_matrix_exp(Tensor self) -> Tensor
  doc: The matrix exponential.
  module: linalg
  kind: explicit

- func: matrix_exp(Tensor self) -> Tensor
  doc: The same as `linalg_matrix_exp`.
  variants: function, method

- func: linalg_multi_dot(Tensor[] tensors) -> Tensor
  doc: The product of a chain of matrices, in the order that costs least.
  module: linalg

- func: linalg_matmul(Tensor self, Tensor other) -> Tensor
  doc: The same as `matmul`.
  module: linalg

- func: linalg_vecdot(Tensor x, Tensor y, *, int dim=-1) -> Tensor
  doc: The dot products of the vectors along `dim`.
  module: linalg

- func: linalg_cross(Tensor self, Tensor other, *, int dim=-1) -> Tensor
  doc: The cross products of the vectors along `dim`.
  module: linalg
  kind: explicit

- func: cross(Tensor self, Tensor other, int? dim=None) -> Tensor
  doc: The same, by default along the first dimension of size 3.
  variants: function, method

- func: linalg_diagonal(Tensor(a) A, *, int offset=0, int dim1=-2, int dim2=-1) -> Tensor(a)
  doc: Like `diagonal`, but by default of the last two dimensions.
  module: linalg

# Optimizers and loss scaling. PyTorch has no one-pass RMSprop or Adadelta: those two are ours.

- func: _fused_sgd_(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] momentum_buffer_list, *, float weight_decay, float momentum, float lr, float dampening, bool nesterov, bool maximize, bool is_first_step, Tensor? grad_scale=None, Tensor? found_inf=None) -> ()
  doc: One step of SGD for each parameter, in one pass over its memory.
  kind: kernel

- func: _fused_adam_(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] exp_avgs, Tensor(d!)[] exp_avg_sqs, Tensor(e!)[] max_exp_avg_sqs, Tensor[] state_steps, *, float lr, float beta1, float beta2, float weight_decay, float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? found_inf=None) -> ()
  doc: One step of Adam for each parameter. The counts in `state_steps` include this step.
  kind: kernel

- func: _fused_adamw_(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] exp_avgs, Tensor(d!)[] exp_avg_sqs, Tensor(e!)[] max_exp_avg_sqs, Tensor[] state_steps, *, float lr, float beta1, float beta2, float weight_decay, float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? found_inf=None) -> ()
  doc: One step of AdamW for each parameter. The counts in `state_steps` include this step.
  kind: kernel

- func: _fused_adagrad_(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] state_sums, Tensor(d!)[] state_steps, *, float lr, float lr_decay, float weight_decay, float eps, bool maximize, Tensor? grad_scale=None, Tensor? found_inf=None) -> ()
  doc: One step of Adagrad for each parameter. The counts in `state_steps` include this step.
  kind: kernel

- func: _fused_rmsprop_(Tensor(a!)[] self, Tensor[] grads, Tensor(b!)[] square_avgs, Tensor(c!)[] grad_avgs, Tensor(d!)[] momentum_buffer_list, *, float lr, float alpha, float eps, float weight_decay, float momentum, bool centered, bool maximize) -> ()
  doc: One step of RMSprop for each parameter.
  kind: kernel

- func: _fused_adadelta_(Tensor(a!)[] self, Tensor[] grads, Tensor(b!)[] square_avgs, Tensor(c!)[] acc_deltas, *, float lr, float rho, float eps, float weight_decay, bool maximize) -> ()
  doc: One step of Adadelta for each parameter.
  kind: kernel

- func: _amp_foreach_non_finite_check_and_unscale_(Tensor(a!)[] self, Tensor(b!) found_inf, Tensor inv_scale) -> ()
  doc: Multiplies each tensor by `inv_scale`, and sets `found_inf` to 1 on meeting an infinity or NaN.
  kind: kernel

- func: _amp_update_scale_(Tensor(a!) self, Tensor(b!) growth_tracker, Tensor found_inf, float scale_growth_factor, float scale_backoff_factor, int growth_interval) -> Tensor(a!)
  doc: Shrinks a loss scale after an overflow, and grows it after `growth_interval` steps with none.
  kind: kernel

# Other names

- func: absolute(Tensor self) -> Tensor
  doc: The same as `abs`.
  variants: function, method
  kind: composite
  wraps: abs
  inplace: absolute_
  out: absolute.out

- func: negative(Tensor self) -> Tensor
  doc: The same as `neg`.
  variants: function, method
  kind: composite
  wraps: neg
  inplace: negative_
  out: negative.out

- func: fix(Tensor self) -> Tensor
  doc: The same as `trunc`.
  variants: function, method
  kind: composite
  wraps: trunc
  inplace: fix_
  out: fix.out

- func: arcsin(Tensor self) -> Tensor
  doc: The same as `asin`.
  variants: function, method
  kind: composite
  wraps: asin
  inplace: arcsin_
  out: arcsin.out

- func: arccos(Tensor self) -> Tensor
  doc: The same as `acos`.
  variants: function, method
  kind: composite
  wraps: acos
  inplace: arccos_
  out: arccos.out

- func: arctan(Tensor self) -> Tensor
  doc: The same as `atan`.
  variants: function, method
  kind: composite
  wraps: atan
  inplace: arctan_
  out: arctan.out

- func: arcsinh(Tensor self) -> Tensor
  doc: The same as `asinh`.
  variants: function, method
  kind: composite
  wraps: asinh
  inplace: arcsinh_
  out: arcsinh.out

- func: arccosh(Tensor self) -> Tensor
  doc: The same as `acosh`.
  variants: function, method
  kind: composite
  wraps: acosh
  inplace: arccosh_
  out: arccosh.out

- func: arctanh(Tensor self) -> Tensor
  doc: The same as `atanh`.
  variants: function, method
  kind: composite
  wraps: atanh
  inplace: arctanh_
  out: arctanh.out

- func: arctan2(Tensor self, Tensor other) -> Tensor
  doc: The same as `atan2`.
  variants: function, method
  kind: composite
  wraps: atan2
  inplace: arctan2_
  out: arctan2.out

- func: clip(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor
  doc: The same as `clamp`.
  variants: function, method
  kind: composite
  wraps: clamp
  cpp_required: min
  inplace: clip_
  out: clip.out

- func: clip.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor
  doc: The same as `clamp`.
  variants: function, method
  kind: composite
  wraps: clamp.Tensor
  inplace: clip_.Tensor
  out: clip.Tensor_out

- func: subtract.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: The same as `sub`.
  variants: function, method
  kind: composite
  wraps: sub.Tensor
  inplace: subtract_.Tensor
  out: subtract.out

- func: subtract.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: The same as `sub`.
  variants: function, method
  kind: composite
  wraps: sub.Scalar
  inplace: subtract_.Scalar

- func: multiply.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `mul`.
  variants: function, method
  kind: composite
  wraps: mul.Tensor
  inplace: multiply_.Tensor
  out: multiply.out

- func: multiply.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `mul`.
  variants: function, method
  kind: composite
  wraps: mul.Scalar
  inplace: multiply_.Scalar

- func: divide.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  kind: composite
  wraps: div.Tensor
  inplace: divide_.Tensor
  out: divide.out

- func: divide.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  kind: composite
  wraps: div.Scalar
  inplace: divide_.Scalar

- func: divide.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
  doc: The same as `div`.
  variants: function, method
  kind: composite
  wraps: div.Tensor_mode
  inplace: divide_.Tensor_mode
  out: divide.out_mode

- func: divide.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
  doc: The same as `div`.
  variants: function, method
  kind: composite
  wraps: div.Scalar_mode
  inplace: divide_.Scalar_mode

- func: true_divide.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  kind: composite
  wraps: div.Tensor
  inplace: true_divide_.Tensor
  out: true_divide.out

- func: true_divide.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  kind: composite
  wraps: div.Scalar
  inplace: true_divide_.Scalar

- func: not_equal.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `ne`.
  variants: function, method
  kind: composite
  wraps: ne.Tensor
  inplace: not_equal_.Tensor
  out: not_equal.Tensor_out

- func: not_equal.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `ne`.
  variants: function, method
  kind: composite
  wraps: ne.Scalar
  inplace: not_equal_.Scalar
  out: not_equal.Scalar_out

- func: less.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `lt`.
  variants: function, method
  kind: composite
  wraps: lt.Tensor
  inplace: less_.Tensor
  out: less.Tensor_out

- func: less.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `lt`.
  variants: function, method
  kind: composite
  wraps: lt.Scalar
  inplace: less_.Scalar
  out: less.Scalar_out

- func: less_equal.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `le`.
  variants: function, method
  kind: composite
  wraps: le.Tensor
  inplace: less_equal_.Tensor
  out: less_equal.Tensor_out

- func: less_equal.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `le`.
  variants: function, method
  kind: composite
  wraps: le.Scalar
  inplace: less_equal_.Scalar
  out: less_equal.Scalar_out

- func: greater.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `gt`.
  variants: function, method
  kind: composite
  wraps: gt.Tensor
  inplace: greater_.Tensor
  out: greater.Tensor_out

- func: greater.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `gt`.
  variants: function, method
  kind: composite
  wraps: gt.Scalar
  inplace: greater_.Scalar
  out: greater.Scalar_out

- func: greater_equal.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `ge`.
  variants: function, method
  kind: composite
  wraps: ge.Tensor
  inplace: greater_equal_.Tensor
  out: greater_equal.Tensor_out

- func: greater_equal.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `ge`.
  variants: function, method
  kind: composite
  wraps: ge.Scalar
  inplace: greater_equal_.Scalar
  out: greater_equal.Scalar_out

- func: concat(Tensor[] tensors, int dim=0) -> Tensor
  doc: The same as `cat`.
  kind: composite
  wraps: cat
  out: concat.out

- func: concatenate(Tensor[] tensors, int dim=0) -> Tensor
  doc: The same as `cat`.
  kind: composite
  wraps: cat
  out: concatenate.out

- func: swapaxes(Tensor(a) self, int axis0, int axis1) -> Tensor(a)
  doc: The same as `transpose`.
  variants: function, method
  kind: composite
  wraps: transpose.int
  inplace: swapaxes_

- func: swapdims(Tensor(a) self, int dim0, int dim1) -> Tensor(a)
  doc: The same as `transpose`.
  variants: function, method
  kind: composite
  wraps: transpose.int
  inplace: swapdims_

- func: moveaxis.intlist(Tensor(a) self, int[] source, int[] destination) -> Tensor(a)
  doc: The same as `movedim`.
  variants: function, method
  kind: composite
  wraps: movedim.intlist

- func: moveaxis.int(Tensor(a) self, int source, int destination) -> Tensor(a)
  doc: The same as `movedim`.
  variants: function, method
  kind: composite
  wraps: movedim.int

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

- func: threshold(Tensor self, Scalar threshold, Scalar value) -> Tensor
  doc: Each element that is above `threshold`, and `value` in place of the others.
  kind: structured
  inplace: threshold_
  out: threshold.out

- func: hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor
  doc: Limits each element to a range, and keeps the dtype.
  module: nn
  kind: structured
  inplace: hardtanh_
  out: hardtanh.out

- func: hardtanh_backward(Tensor grad_output, Tensor self, Scalar min_val, Scalar max_val) -> Tensor
  doc: The gradient of `hardtanh`.
  module: nn
  kind: structured
  out: hardtanh_backward.grad_input

- func: relu6(Tensor self) -> Tensor
  doc: Limits each element to the range from 0 to 6.
  module: nn
  inplace: relu6_

- func: leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor
  doc: Each element, times `negative_slope` if it is negative.
  module: nn
  kind: structured
  inplace: leaky_relu_
  out: leaky_relu.out

- func: leaky_relu_backward(Tensor grad_output, Tensor self, Scalar negative_slope, bool self_is_result) -> Tensor
  doc: The gradient of `leaky_relu`.
  module: nn
  kind: structured
  out: leaky_relu_backward.grad_input

- func: elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor
  doc: >
    `scale * x` above zero, and `scale * alpha * expm1(input_scale * x)` below.
  module: nn
  kind: structured
  inplace: elu_
  out: elu.out

- func: elu_backward(Tensor grad_output, Scalar alpha, Scalar scale, Scalar input_scale, bool is_result, Tensor self_or_result) -> Tensor
  doc: The gradient of `elu`, from its input or its result.
  module: nn
  kind: structured
  out: elu_backward.grad_input

- func: celu(Tensor self, Scalar alpha=1.0) -> Tensor
  doc: >
    `x` above zero, and `alpha * expm1(x / alpha)` below.
  kind: explicit
  inplace: celu_

- func: prelu(Tensor self, Tensor weight) -> Tensor
  doc: >
    `leaky_relu` with a learned slope: one in all, or one for each channel.
  variants: function, method

- func: _prelu_kernel(Tensor self, Tensor weight) -> Tensor
  doc: >
    `prelu` with slopes that broadcast.
  kind: explicit

- func: hardshrink(Tensor self, Scalar lambd=0.5) -> Tensor
  doc: Zeroes the elements that lie within `lambd` of zero.
  variants: function, method
  kind: explicit

- func: softshrink(Tensor self, Scalar lambd=0.5) -> Tensor
  doc: Moves each element towards zero by `lambd`, but not past it.
  module: nn
  kind: explicit

- func: selu(Tensor self) -> Tensor
  doc: >
    `elu`, with the constants that keep a layer's mean at 0 and its variance at 1.
  inplace: selu_

- func: gelu(Tensor self, *, str approximate='none') -> Tensor
  doc: Each element times the normal distribution function of it, or the "tanh" estimate of that.
  module: nn
  kind: structured
  inplace: gelu_
  out: gelu.out

- func: gelu_backward(Tensor grad_output, Tensor self, *, str approximate='none') -> Tensor
  doc: The gradient of `gelu`.
  module: nn
  kind: structured
  out: gelu_backward.grad_input

- func: silu(Tensor self) -> Tensor
  doc: >
    `x * sigmoid(x)`.
  module: nn
  kind: structured
  inplace: silu_
  out: silu.out

- func: silu_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `silu`.
  module: nn
  kind: structured
  out: silu_backward.grad_input

- func: mish(Tensor self) -> Tensor
  doc: >
    `x * tanh(softplus(x))`.
  module: nn
  kind: structured
  inplace: mish_
  out: mish.out

- func: mish_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `mish`.
  module: nn
  kind: structured

- func: softplus(Tensor self, Scalar beta=1, Scalar threshold=20) -> Tensor
  doc: >
    `log1p(exp(beta * x)) / beta`, or `x` where `beta * x` is above `threshold`.
  module: nn
  kind: structured
  out: softplus.out

- func: softplus_backward(Tensor grad_output, Tensor self, Scalar beta, Scalar threshold) -> Tensor
  doc: The gradient of `softplus`.
  module: nn
  kind: structured
  out: softplus_backward.grad_input

- func: hardsigmoid(Tensor self) -> Tensor
  doc: >
    `x / 6 + 1 / 2`, limited to the range from 0 to 1.
  module: nn
  kind: structured
  inplace: hardsigmoid_
  out: hardsigmoid.out

- func: hardsigmoid_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `hardsigmoid`.
  module: nn
  kind: structured
  out: hardsigmoid_backward.grad_input

- func: hardswish(Tensor self) -> Tensor
  doc: >
    `x * hardsigmoid(x)`.
  module: nn
  kind: structured
  inplace: hardswish_
  out: hardswish.out

- func: hardswish_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `hardswish`.
  module: nn
  kind: structured

- func: log_sigmoid(Tensor self) -> Tensor
  doc: The logarithm of `sigmoid`, computed without overflow.
  module: nn
  out: log_sigmoid.out

- func: log_sigmoid_forward(Tensor self) -> (Tensor output, Tensor buffer)
  doc: The kernel of `log_sigmoid`. The buffer is empty, as the gradient needs none.
  module: nn
  kind: explicit
  out: log_sigmoid_forward.output

- func: log_sigmoid_backward(Tensor grad_output, Tensor self, Tensor buffer) -> Tensor
  doc: The gradient of `log_sigmoid`.
  module: nn
  kind: structured
  out: log_sigmoid_backward.grad_input

- func: glu(Tensor self, int dim=-1) -> Tensor
  doc: The first half of `self` along `dim`, times the sigmoid of the second.
  module: nn
  kind: structured
  out: glu.out

- func: glu_backward(Tensor grad_output, Tensor self, int dim) -> Tensor
  doc: The gradient of `glu`.
  module: nn
  out: glu_backward.grad_input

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

# Convolution

- func: convolution(Tensor input, Tensor weight, Tensor? bias, int[] stride, int[] padding, int[] dilation, bool transposed, int[] output_padding, int groups) -> Tensor
  doc: Slides filters over a batch of signals or images, or does the transpose of that.
  kind: kernel

- func: convolution_backward(Tensor grad_output, Tensor input, Tensor weight, int[]? bias_sizes, int[] stride, int[] padding, int[] dilation, bool transposed, int[] output_padding, int groups, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of `convolution` that `output_mask` asks for.
  kind: kernel

- func: conv1d(Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=1, int[1] padding=0, int[1] dilation=1, int groups=1) -> Tensor
  doc: Convolves signals with sizes [batch, channels, length], where the batch may be left out.

- func: conv1d.padding(Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=1, str padding="valid", int[1] dilation=1, int groups=1) -> Tensor
  doc: >
    The same with a padding that is named: "valid" is none, and "same" keeps the length.
  cpp_required: padding

- func: conv2d(Tensor input, Tensor weight, Tensor? bias=None, int[2] stride=1, int[2] padding=0, int[2] dilation=1, int groups=1) -> Tensor
  doc: >
    Convolves images with sizes [batch, channels, height, width], where the batch may be left out.

- func: conv2d.padding(Tensor input, Tensor weight, Tensor? bias=None, int[2] stride=1, str padding="valid", int[2] dilation=1, int groups=1) -> Tensor
  doc: >
    The same with a padding that is named: "valid" is none, and "same" keeps the sizes.
  cpp_required: padding

- func: conv3d(Tensor input, Tensor weight, Tensor? bias=None, int[3] stride=1, int[3] padding=0, int[3] dilation=1, int groups=1) -> Tensor
  doc: >
    Convolves volumes with sizes [batch, channels, depth, height, width], where the batch may be
    left out.

- func: conv3d.padding(Tensor input, Tensor weight, Tensor? bias=None, int[3] stride=1, str padding="valid", int[3] dilation=1, int groups=1) -> Tensor
  doc: The same with a padding that is named.
  cpp_required: padding

- func: conv_transpose1d(Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=1, int[1] padding=0, int[1] output_padding=0, int groups=1, int[1] dilation=1) -> Tensor
  doc: The transpose of `conv1d`, in which each input element adds a copy of the filter.

- func: conv_transpose2d.input(Tensor input, Tensor weight, Tensor? bias=None, int[2] stride=1, int[2] padding=0, int[2] output_padding=0, int groups=1, int[2] dilation=1) -> Tensor
  doc: The transpose of `conv2d`, in which each input pixel adds a copy of the filter.

- func: conv_transpose3d.input(Tensor input, Tensor weight, Tensor? bias=None, int[3] stride=1, int[3] padding=0, int[3] output_padding=0, int groups=1, int[3] dilation=1) -> Tensor
  doc: The transpose of `conv3d`.

- func: im2col(Tensor self, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor
  doc: Lays each window of an image out as a column.
  module: nn
  kind: kernel
  out: im2col.out

- func: col2im(Tensor self, int[2] output_size, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor
  doc: Adds columns back into the windows that `im2col` would take them from.
  module: nn
  kind: kernel
  out: col2im.out

# Pooling

- func: max_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, int[1] dilation=1, bool ceil_mode=False) -> Tensor
  doc: The largest element in each window of a signal.

- func: max_pool1d_with_indices(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, int[1] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: The largest element in each window of a signal, and where it lay.

- func: max_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False) -> Tensor
  doc: The largest element in each window of an image.

- func: max_pool2d_with_indices(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: The largest element in each window of an image, and where in its plane it lay.
  module: nn
  kind: kernel
  out: max_pool2d_with_indices.out

- func: max_pool2d_with_indices_backward(Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, int[2] dilation, bool ceil_mode, Tensor indices) -> Tensor
  doc: The gradient of `max_pool2d`.
  module: nn
  kind: kernel

- func: avg_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, bool ceil_mode=False, bool count_include_pad=True) -> Tensor
  doc: The mean of each window of a signal.

- func: avg_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  doc: The mean of each window of an image.
  module: nn
  kind: kernel
  out: avg_pool2d.out

- func: avg_pool2d_backward(Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
  doc: The gradient of `avg_pool2d`.
  module: nn
  kind: kernel

- func: adaptive_avg_pool1d(Tensor self, int[1] output_size) -> Tensor
  doc: The means of `output_size` windows that together cover a signal.

- func: adaptive_avg_pool2d(Tensor self, int[2] output_size) -> Tensor
  doc: The means of a grid of `output_size` windows that together cover an image.
  module: nn
  out: adaptive_avg_pool2d.out

- func: _adaptive_avg_pool2d(Tensor self, int[2] output_size) -> Tensor
  doc: The kernel of `adaptive_avg_pool2d`.
  kind: kernel

- func: _adaptive_avg_pool2d_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `adaptive_avg_pool2d`.
  module: nn
  kind: kernel

- func: max_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, int[3] dilation=1, bool ceil_mode=False) -> Tensor
  doc: The largest element in each window of a volume.

- func: max_pool3d_with_indices(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, int[3] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: The largest element in each window of a volume, and where in its volume it lay.
  module: nn
  kind: explicit

- func: avg_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  doc: The mean of each window of a volume.
  module: nn
  kind: kernel

- func: avg_pool3d_backward(Tensor grad_output, Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
  doc: The gradient of `avg_pool3d`.
  module: nn
  kind: kernel

- func: adaptive_avg_pool3d(Tensor self, int[3] output_size) -> Tensor
  doc: The means of a grid of `output_size` windows that together cover a volume.
  module: nn

- func: _adaptive_avg_pool3d(Tensor self, int[3] output_size) -> Tensor
  doc: The kernel of `adaptive_avg_pool3d`.
  kind: kernel

- func: _adaptive_avg_pool3d_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `adaptive_avg_pool3d`.
  module: nn
  kind: kernel

- func: adaptive_max_pool1d(Tensor self, int[1] output_size) -> (Tensor, Tensor)
  doc: The maxima of the windows of `adaptive_avg_pool1d`, and where they lay.

- func: adaptive_max_pool2d(Tensor self, int[2] output_size) -> (Tensor, Tensor)
  doc: The maxima of the windows of `adaptive_avg_pool2d`, and where they lay.
  module: nn
  kind: explicit

- func: adaptive_max_pool3d(Tensor self, int[3] output_size) -> (Tensor, Tensor)
  doc: The maxima of the windows of `adaptive_avg_pool3d`, and where they lay.
  module: nn
  kind: explicit

# Interpolation

- func: upsample_nearest1d.vec(Tensor input, int[]? output_size, float[]? scale_factors) -> Tensor
  doc: >
    `upsample_nearest1d` to a size or by a factor.
  module: nn

- func: upsample_nearest1d(Tensor self, int[1] output_size, float? scales=None) -> Tensor
  doc: Resizes a signal, giving each cell the element in which its left edge lies.
  module: nn
  kind: kernel
  out: upsample_nearest1d.out

- func: upsample_nearest1d_backward(Tensor grad_output, int[1] output_size, int[3] input_size, float? scales=None) -> Tensor
  doc: The gradient of `upsample_nearest1d`.
  module: nn
  kind: kernel

- func: upsample_nearest2d.vec(Tensor input, int[]? output_size, float[]? scale_factors) -> Tensor
  doc: >
    `upsample_nearest2d` to a size or by factors.
  module: nn

- func: upsample_nearest2d(Tensor self, int[2] output_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes an image, giving each cell the pixel in which its top left corner lies.
  module: nn
  kind: kernel
  out: upsample_nearest2d.out

- func: upsample_nearest2d_backward(Tensor grad_output, int[2] output_size, int[4] input_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of `upsample_nearest2d`.
  module: nn
  kind: kernel

- func: _upsample_nearest_exact1d.vec(Tensor input, int[]? output_size, float[]? scale_factors) -> Tensor
  doc: >
    `_upsample_nearest_exact1d` to a size or by a factor.
  module: nn

- func: _upsample_nearest_exact1d(Tensor self, int[1] output_size, float? scales=None) -> Tensor
  doc: Resizes a signal, giving each cell the element in which its centre lies.
  module: nn
  kind: kernel

- func: _upsample_nearest_exact1d_backward(Tensor grad_output, int[1] output_size, int[3] input_size, float? scales=None) -> Tensor
  doc: The gradient of `_upsample_nearest_exact1d`.
  module: nn
  kind: kernel

- func: _upsample_nearest_exact2d.vec(Tensor input, int[]? output_size, float[]? scale_factors) -> Tensor
  doc: >
    `_upsample_nearest_exact2d` to a size or by factors.
  module: nn

- func: _upsample_nearest_exact2d(Tensor self, int[2] output_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes an image, giving each cell the pixel in which its centre lies.
  module: nn
  kind: kernel

- func: _upsample_nearest_exact2d_backward(Tensor grad_output, int[2] output_size, int[4] input_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of `_upsample_nearest_exact2d`.
  module: nn
  kind: kernel

- func: upsample_linear1d.vec(Tensor input, int[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  doc: >
    `upsample_linear1d` to a size or by a factor.
  module: nn

- func: upsample_linear1d(Tensor self, int[1] output_size, bool align_corners, float? scales=None) -> Tensor
  doc: Resizes a signal by blending the two nearest elements.
  module: nn
  kind: kernel
  out: upsample_linear1d.out

- func: upsample_linear1d_backward(Tensor grad_output, int[1] output_size, int[3] input_size, bool align_corners, float? scales=None) -> Tensor
  doc: The gradient of `upsample_linear1d`.
  module: nn
  kind: kernel

- func: upsample_bilinear2d.vec(Tensor input, int[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  doc: >
    `upsample_bilinear2d` to a size or by factors.
  module: nn

- func: upsample_bilinear2d(Tensor self, int[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes an image by blending the four nearest pixels.
  module: nn
  kind: kernel
  out: upsample_bilinear2d.out

- func: upsample_bilinear2d_backward(Tensor grad_output, int[2] output_size, int[4] input_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of `upsample_bilinear2d`.
  module: nn
  kind: kernel

- func: upsample_nearest3d.vec(Tensor input, int[]? output_size, float[]? scale_factors) -> Tensor
  doc: >
    `upsample_nearest3d` to a size or by factors.
  module: nn

- func: upsample_nearest3d(Tensor self, int[3] output_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes a volume by repeating or dropping elements.
  module: nn
  kind: kernel

- func: upsample_nearest3d_backward(Tensor grad_output, int[3] output_size, int[5] input_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of `upsample_nearest3d`.
  module: nn
  kind: kernel

- func: upsample_trilinear3d.vec(Tensor input, int[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  doc: >
    `upsample_trilinear3d` to a size or by factors.
  module: nn

- func: upsample_trilinear3d(Tensor self, int[3] output_size, bool align_corners, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes a volume by blending the eight nearest elements.
  module: nn
  kind: kernel

- func: upsample_trilinear3d_backward(Tensor grad_output, int[3] output_size, int[5] input_size, bool align_corners, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of `upsample_trilinear3d`.
  module: nn
  kind: kernel

- func: upsample_bicubic2d.vec(Tensor input, int[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  doc: >
    `upsample_bicubic2d` to a size or by factors.
  module: nn

- func: upsample_bicubic2d(Tensor self, int[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes an image by fitting cubics to the sixteen nearest pixels.
  module: nn
  kind: explicit

- func: upsample_bicubic2d_backward(Tensor grad_output, int[2] output_size, int[4] input_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of `upsample_bicubic2d`.
  module: nn
  kind: explicit

- func: grid_sampler(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor
  doc: >
    Reads images or volumes at the points of `grid`, which run from -1 to 1. The modes are 0 for
    linear, 1 for nearest and 2 for cubic; and 0 for zeros, 1 for the border and 2 for reflection.

- func: affine_grid_generator(Tensor theta, int[] size, bool align_corners) -> Tensor
  doc: The grid with which `grid_sampler` applies the affine maps `theta`.

- func: pixel_shuffle(Tensor self, int upscale_factor) -> Tensor
  doc: Spreads groups of channels over squares of pixels, which enlarges an image.
  kind: explicit

- func: pixel_unshuffle(Tensor self, int downscale_factor) -> Tensor
  doc: The inverse of `pixel_shuffle`.
  kind: explicit

# Padding

- func: pad(Tensor self, int[] pad, str mode="constant", float? value=None) -> Tensor
  doc: >
    Pads or crops the last dimensions, the last first. `mode` is "constant", "reflect", "replicate"
    or "circular".
  module: nn

- func: _pad_circular(Tensor self, int[] pad) -> Tensor
  doc: Pads each end with elements from the other.
  module: nn

- func: reflection_pad1d(Tensor self, int[2] padding) -> Tensor
  doc: Pads the last dimension with its mirror image.
  module: nn
  kind: kernel
  out: reflection_pad1d.out

- func: reflection_pad1d_backward(Tensor grad_output, Tensor self, int[2] padding) -> Tensor
  doc: The gradient of `reflection_pad1d`.
  module: nn
  kind: kernel

- func: reflection_pad2d(Tensor self, int[4] padding) -> Tensor
  doc: Pads the last two dimensions with their mirror images.
  module: nn
  kind: kernel
  out: reflection_pad2d.out

- func: reflection_pad2d_backward(Tensor grad_output, Tensor self, int[4] padding) -> Tensor
  doc: The gradient of `reflection_pad2d`.
  module: nn
  kind: kernel

- func: reflection_pad3d(Tensor self, int[6] padding) -> Tensor
  doc: Pads the last three dimensions with their mirror images.
  module: nn
  kind: kernel
  out: reflection_pad3d.out

- func: reflection_pad3d_backward(Tensor grad_output, Tensor self, int[6] padding) -> Tensor
  doc: The gradient of `reflection_pad3d`.
  module: nn
  kind: kernel

- func: replication_pad1d(Tensor self, int[2] padding) -> Tensor
  doc: Pads the last dimension by repeating its ends.
  module: nn
  kind: kernel
  out: replication_pad1d.out

- func: replication_pad1d_backward(Tensor grad_output, Tensor self, int[2] padding) -> Tensor
  doc: The gradient of `replication_pad1d`.
  module: nn
  kind: kernel

- func: replication_pad2d(Tensor self, int[4] padding) -> Tensor
  doc: Pads the last two dimensions by repeating their edges.
  module: nn
  kind: kernel
  out: replication_pad2d.out

- func: replication_pad2d_backward(Tensor grad_output, Tensor self, int[4] padding) -> Tensor
  doc: The gradient of `replication_pad2d`.
  module: nn
  kind: kernel

- func: replication_pad3d(Tensor self, int[6] padding) -> Tensor
  doc: Pads the last three dimensions by repeating their faces.
  module: nn
  kind: kernel
  out: replication_pad3d.out

- func: replication_pad3d_backward(Tensor grad_output, Tensor self, int[6] padding) -> Tensor
  doc: The gradient of `replication_pad3d`.
  module: nn
  kind: kernel

# Embeddings

- func: embedding(Tensor weight, Tensor indices, int padding_idx=-1, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor
  doc: The rows of `weight` that `indices` name. The row `padding_idx` gets no gradient.
  kind: explicit

- func: embedding_backward(Tensor grad, Tensor indices, int num_weights, int padding_idx, bool scale_grad_by_freq, bool sparse) -> Tensor
  doc: The gradient of `embedding`.

- func: embedding_dense_backward(Tensor grad_output, Tensor indices, int num_weights, int padding_idx, bool scale_grad_by_freq) -> Tensor
  doc: The gradient of `embedding`, with a row for each row of the table.
  kind: explicit

- func: embedding_renorm_(Tensor(a!) self, Tensor indices, float max_norm, float norm_type) -> Tensor(a!)
  doc: Scales down those of the rows `indices` whose norm is above `max_norm`.
  kind: explicit

- func: embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False) -> (Tensor, Tensor, Tensor, Tensor)
  doc: >
    The sum (mode 0), mean (1) or maximum (2) of the rows of each bag of `indices`. Then come the
    bag of each index, the size of each bag, and the rows that held the maxima.

- func: embedding_bag.padding_idx(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq, int mode, bool sparse, Tensor? per_sample_weights, bool include_last_offset, int? padding_idx) -> (Tensor, Tensor, Tensor, Tensor)
  doc: The same, leaving out the row `padding_idx`.

- func: one_hot(Tensor self, int num_classes=-1) -> Tensor
  doc: >
    Turns each class into a row of zeros with a single one. By default the largest class sets its
    length.
  module: nn

# Normalisation

- func: batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool training, float momentum, float eps, bool cudnn_enabled) -> Tensor
  doc: Normalises each channel over the batch, or by the running statistics when not training.

- func: native_batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  doc: >
    The kernel of `batch_norm`. In training it updates the running statistics, and also returns each
    channel's mean and reciprocal deviation.
  kind: kernel

- func: native_batch_norm_backward(Tensor grad_out, Tensor input, Tensor? weight, Tensor? running_mean, Tensor? running_var, Tensor? save_mean, Tensor? save_invstd, bool train, float eps, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of `batch_norm` that `output_mask` asks for.
  kind: kernel

- func: instance_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool use_input_stats, float momentum, float eps, bool cudnn_enabled) -> Tensor
  doc: Normalises each channel of each example.

- func: group_norm(Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enabled=True) -> Tensor
  doc: Normalises each group of channels of each example.

- func: native_group_norm(Tensor input, Tensor? weight, Tensor? bias, int N, int C, int HxW, int group, float eps) -> (Tensor, Tensor, Tensor)
  doc: The kernel of `group_norm`. It also returns each group's mean and reciprocal deviation.
  kind: kernel

- func: native_group_norm_backward(Tensor grad_out, Tensor input, Tensor mean, Tensor rstd, Tensor? weight, int N, int C, int HxW, int group, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of `group_norm` that `output_mask` asks for.
  kind: kernel

- func: layer_norm(Tensor input, int[] normalized_shape, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enable=True) -> Tensor
  doc: Normalises over the last dimensions, whose sizes are `normalized_shape`.

- func: native_layer_norm(Tensor input, int[] normalized_shape, Tensor? weight, Tensor? bias, float eps) -> (Tensor, Tensor, Tensor)
  doc: The kernel of `layer_norm`. It also returns each row's mean and reciprocal deviation.
  kind: kernel

- func: native_layer_norm_backward(Tensor grad_out, Tensor input, int[] normalized_shape, Tensor mean, Tensor rstd, Tensor? weight, Tensor? bias, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of `layer_norm` that `output_mask` asks for.
  kind: kernel

- func: rms_norm(Tensor input, int[] normalized_shape, Tensor? weight=None, float? eps=None) -> Tensor
  doc: >
    Divides by the root mean square over the last dimensions, whose sizes are `normalized_shape`.

- func: pairwise_distance(Tensor x1, Tensor x2, float p=2, float eps=1e-06, bool keepdim=False) -> Tensor
  doc: The `p`-norm of `x1 - x2 + eps` along the last dimension.

- func: bilinear(Tensor input1, Tensor input2, Tensor weight, Tensor? bias=None) -> Tensor
  doc: For each matrix of `weight`, the form `input1 @ matrix @ input2`, plus a bias.

- func: _orthonormal_columns(Tensor self) -> Tensor
  doc: The Q of a tall matrix's QR decomposition, with the signs that make R's diagonal positive.
  module: nn
  kind: explicit

- func: cosine_similarity(Tensor x1, Tensor x2, int dim=1, float eps=1e-08) -> Tensor
  doc: The cosine of the angle between vectors along `dim`. A norm counts as at least `eps`.

# Recurrent layers

- func: rnn_tanh.input(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor)
  doc: Runs Elman layers with `tanh` over sequences. Returns the outputs and the last states.

- func: rnn_tanh.data(Tensor data, Tensor batch_sizes, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor)
  doc: The same, over packed sequences.

- func: rnn_tanh_cell(Tensor input, Tensor hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Tensor
  doc: One step of one layer of `rnn_tanh`.

- func: rnn_relu.input(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor)
  doc: Runs Elman layers with `relu` over sequences. Returns the outputs and the last states.

- func: rnn_relu.data(Tensor data, Tensor batch_sizes, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor)
  doc: The same, over packed sequences.

- func: rnn_relu_cell(Tensor input, Tensor hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Tensor
  doc: One step of one layer of `rnn_relu`.

- func: gru.input(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor)
  doc: Runs gated recurrent units over sequences. Returns the outputs and the last states.

- func: gru.data(Tensor data, Tensor batch_sizes, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor)
  doc: The same, over packed sequences.

- func: gru_cell(Tensor input, Tensor hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Tensor
  doc: One step of one layer of `gru`.

- func: lstm.input(Tensor input, Tensor[] hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor, Tensor)
  doc: Runs long short-term memory layers over sequences. Returns the outputs and the last states.

- func: lstm.data(Tensor data, Tensor batch_sizes, Tensor[] hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor, Tensor)
  doc: The same, over packed sequences.

- func: lstm_cell(Tensor input, Tensor[] hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> (Tensor, Tensor)
  doc: One step of one layer of `lstm`.

- func: _pack_padded_sequence(Tensor input, Tensor lengths, bool batch_first) -> (Tensor, Tensor)
  doc: Drops the padding of sequences, longest first. Also returns how many reach each step.
  kind: explicit

- func: _pack_padded_sequence_backward(Tensor grad, int[] input_size, Tensor batch_sizes, bool batch_first) -> Tensor
  doc: The gradient of `_pack_padded_sequence`.

- func: _pad_packed_sequence(Tensor data, Tensor batch_sizes, bool batch_first, Scalar padding_value, int total_length) -> (Tensor, Tensor)
  doc: Pads packed sequences again. Also returns their lengths.

- func: pad_sequence(Tensor[] sequences, bool batch_first=False, float padding_value=0.0, str padding_side="right") -> Tensor
  doc: Stacks sequences of different lengths, padding each to the longest.
  module: nn

# Attention

- func: scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor
  doc: Averages the values, weighted by the softmax of each query's scaled products with the keys.
  module: nn

- func: _multi_head_attention_forward(Tensor query, Tensor key, Tensor value, int embed_dim_to_check, int num_heads, Tensor? in_proj_weight, Tensor? in_proj_bias, Tensor? bias_k, Tensor? bias_v, bool add_zero_attn, float dropout_p, Tensor out_proj_weight, Tensor? out_proj_bias, bool training=True, Tensor? key_padding_mask=None, bool need_weights=True, Tensor? attn_mask=None, bool use_separate_proj_weight=False, Tensor? q_proj_weight=None, Tensor? k_proj_weight=None, Tensor? v_proj_weight=None, Tensor? static_k=None, Tensor? static_v=None, bool average_attn_weights=True, bool is_causal=False) -> (Tensor, Tensor)
  doc: >
    All of `MultiheadAttention`: its output, and its weights if they are needed. PyTorch has no such
    operator, and writes the function once in each language.
  module: nn

- func: _safe_softmax(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: A softmax that gives zeros where a whole row is minus infinity.
  kind: explicit

- func: _scaled_dot_product_flash_attention_for_cpu(Tensor query, Tensor key, Tensor value, float dropout_p=0.0, bool is_causal=False, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor output, Tensor logsumexp)
  doc: >
    Attention by blocks of queries, which never holds all the weights. It also returns the logarithm
    of each softmax's divisor.
  kind: kernel

- func: _scaled_dot_product_flash_attention_for_cpu_backward(Tensor grad_out, Tensor query, Tensor key, Tensor value, Tensor out, Tensor logsumexp, float dropout_p, bool is_causal, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor grad_query, Tensor grad_key, Tensor grad_value)
  doc: The gradients of attention by blocks, which works the weights out again.
  kind: kernel

# Losses

- func: cross_entropy_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100, float label_smoothing=0.0) -> Tensor
  doc: The cross entropy of the softmax of scores, against classes or their probabilities.
  module: nn

- func: nll_loss_nd(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100) -> Tensor
  doc: >
    `nll_loss` for scores of any rank, with the classes in dimension 1.
  module: nn

- func: nll_loss2d(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100) -> Tensor
  doc: >
    `nll_loss` for each pixel of scores with sizes [batch, classes, height, width].
  module: nn
  out: nll_loss2d.out

- func: nll_loss2d_forward(Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index) -> (Tensor output, Tensor total_weight)
  doc: The kernel of `nll_loss2d`. It also returns the sum of the weights that counted.
  module: nn
  kind: explicit

- func: nll_loss2d_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index, Tensor total_weight) -> Tensor
  doc: The gradient of `nll_loss2d`.
  module: nn

- func: ctc_loss.IntList(Tensor log_probs, Tensor targets, int[] input_lengths, int[] target_lengths, int blank=0, int reduction=Mean, bool zero_infinity=False) -> Tensor
  doc: >
    Minus the log-probability of all the paths that spell a target once repeats and blanks are
    dropped.

- func: ctc_loss.Tensor(Tensor log_probs, Tensor targets, Tensor input_lengths, Tensor target_lengths, int blank=0, int reduction=Mean, bool zero_infinity=False) -> Tensor
  doc: The same with lengths that are tensors.

- func: kl_div(Tensor self, Tensor target, int reduction=Mean, *, bool log_target=False) -> Tensor
  doc: The Kullback-Leibler divergence from log-probabilities `self` to `target`.

- func: l1_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: The absolute differences, reduced.
  module: nn

- func: mse_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: The squared differences, reduced.
  module: nn
  kind: explicit
  out: mse_loss.out

- func: mse_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction) -> Tensor
  doc: The gradient of `mse_loss`.
  module: nn
  kind: explicit

- func: smooth_l1_loss(Tensor self, Tensor target, int reduction=Mean, float beta=1.0) -> Tensor
  doc: The absolute differences, rounded to a parabola below `beta`, and reduced.
  module: nn
  kind: explicit
  out: smooth_l1_loss.out

- func: smooth_l1_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction, float beta) -> Tensor
  doc: The gradient of `smooth_l1_loss`.
  module: nn

- func: huber_loss(Tensor self, Tensor target, int reduction=Mean, float delta=1.0) -> Tensor
  doc: Half the squared differences, going on as a line above `delta`, and reduced.
  module: nn
  kind: explicit
  out: huber_loss.out

- func: huber_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction, float delta) -> Tensor
  doc: The gradient of `huber_loss`.
  module: nn

- func: binary_cross_entropy(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: The cross entropy of probabilities. A logarithm counts as at least -100.
  module: nn
  kind: explicit
  out: binary_cross_entropy.out

- func: binary_cross_entropy_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: The gradient of `binary_cross_entropy`.
  module: nn

- func: binary_cross_entropy_with_logits(Tensor self, Tensor target, Tensor? weight=None, Tensor? pos_weight=None, int reduction=Mean) -> Tensor
  doc: >
    `binary_cross_entropy` of the sigmoid of `self`, with no overflow or rounding on the way.
  kind: explicit

# Powers, diagonals and slopes

- func: vander(Tensor x, int? N=None, bool increasing=False) -> Tensor
  doc: A matrix whose columns are `N` powers of `x`.

- func: fill_diagonal_(Tensor(a!) self, Scalar fill_value, bool wrap=False) -> Tensor(a!)
  doc: Fills the main diagonal. With `wrap`, that of a tall matrix starts again after a row's gap.
  variants: method

- func: gradient.scalarint(Tensor self, *, Scalar? spacing=None, int? dim=None, int edge_order=1) -> Tensor[]
  doc: Slopes of evenly spaced samples by central differences, along `dim` or each dimension.

- func: gradient.scalararray(Tensor self, *, Scalar spacing, int[] dim, int edge_order=1) -> Tensor[]
  doc: Slopes of evenly spaced samples, along each of `dim`.

- func: gradient.array(Tensor self, *, int[] dim, int edge_order=1) -> Tensor[]
  doc: Slopes of samples taken 1 apart, along each of `dim`.

- func: gradient.tensorarrayint(Tensor self, *, Tensor[] spacing, int? dim=None, int edge_order=1) -> Tensor[]
  doc: Slopes of samples taken at the coordinates `spacing`, along `dim` or each dimension.

- func: gradient.tensorarray(Tensor self, *, Tensor[] spacing, int[] dim, int edge_order=1) -> Tensor[]
  doc: Slopes of samples taken at the coordinates `spacing`, along each of `dim`.

- func: special_entr(Tensor self) -> Tensor
  doc: A term of an entropy, `-x * log(x)`. It is 0 at 0, and minus infinity below.

# Losses with a margin, and for counts

- func: margin_ranking_loss(Tensor input1, Tensor input2, Tensor target, float margin=0.0, int reduction=Mean) -> Tensor
  doc: By how much `input1` fails to lead `input2` by `margin`; the reverse where `target` is -1.

- func: hinge_embedding_loss(Tensor self, Tensor target, float margin=1.0, int reduction=Mean) -> Tensor
  doc: The distance `self` where `target` is 1, and its shortfall from `margin` where that is -1.

- func: cosine_embedding_loss(Tensor input1, Tensor input2, Tensor target, float margin=0.0, int reduction=Mean) -> Tensor
  doc: One less the cosine where `target` is 1, and its excess over `margin` where that is -1.

- func: triplet_margin_loss(Tensor anchor, Tensor positive, Tensor negative, float margin=1.0, float p=2, float eps=1e-06, bool swap=False, int reduction=Mean) -> Tensor
  doc: By how much `negative` fails to be `margin` further from `anchor` than `positive` is.

- func: soft_margin_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: The logistic loss for targets of 1 and -1.
  module: nn

- func: poisson_nll_loss(Tensor input, Tensor target, bool log_input, bool full, float eps, int reduction) -> Tensor
  doc: Minus the log-likelihood of counts, given their rates. `full` adds Stirling's constant term.
