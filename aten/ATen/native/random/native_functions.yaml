# Operators that draw random numbers. ../README.md explains the fields.

# New tensors

- func: rand(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the uniform distribution on [0, 1).
  out: rand.out
  structured: true
  dispatch:
    CompositeExplicitAutograd: rand_out
  tags: core, nondeterministic_seeded

- func: rand.generator(int[] size, *, Generator? generator, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the uniform distribution on [0, 1), with a generator.
  out: rand.generator_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: rand_out
  tags: nondeterministic_seeded

- func: rand_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Uniform draws in the likeness of `self`.
  dispatch:
    CompositeExplicitAutograd: rand_like
  tags: nondeterministic_seeded

- func: randn(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the standard normal distribution.
  out: randn.out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randn_out
  tags: core, nondeterministic_seeded

- func: randn.generator(int[] size, *, Generator? generator, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from the standard normal distribution, with a generator.
  out: randn.generator_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randn_out
  tags: nondeterministic_seeded

- func: randn_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Normal draws in the likeness of `self`.
  dispatch:
    CompositeExplicitAutograd: randn_like
  tags: nondeterministic_seeded

- func: randint(int high, int[] size, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from 0 and below `high`.
  out: randint.out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randint_out
  tags: nondeterministic_seeded

- func: randint.generator(int high, int[] size, *, Generator? generator, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from 0 and below `high`, with a generator.
  out: randint.generator_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randint_out
  tags: nondeterministic_seeded

- func: randint.low(int low, int high, int[] size, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from `low` and below `high`.
  out: randint.low_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randint_out
  tags: nondeterministic_seeded

- func: randint.low_generator(int low, int high, int[] size, *, Generator? generator, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws integers from `low` and below `high`, with a generator.
  out: randint.low_generator_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randint_out
  tags: nondeterministic_seeded

- func: randint_like(Tensor self, int high, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Integers below `high` in the likeness of `self`.
  dispatch:
    CompositeExplicitAutograd: randint_like
  tags: nondeterministic_seeded

- func: randint_like.low_dtype(Tensor self, int low, int high, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Integers from `low` and below `high` in the likeness of `self`.
  dispatch:
    CompositeExplicitAutograd: randint_like
  tags: nondeterministic_seeded

- func: randperm(int n, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: The integers below `n` in a random order.
  out: randperm.out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randperm_out
  tags: core, nondeterministic_seeded

- func: randperm.generator(int n, *, Generator? generator, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: The integers below `n` in a random order, with a generator.
  out: randperm.generator_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: randperm_out
  tags: nondeterministic_seeded

# Draws in place

- func: uniform_(Tensor(a!) self, float from=0, float to=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with draws from the uniform distribution on [from, to).
  variants: method
  dispatch:
    CPU, CUDA, Meta: uniform_
  tags: nondeterministic_seeded

- func: normal_(Tensor(a!) self, float mean=0, float std=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with draws from a normal distribution.
  variants: method
  dispatch:
    CPU, CUDA, Meta: normal_
  tags: nondeterministic_seeded

- func: random_.from(Tensor(a!) self, int from, int? to, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with integers from `from` and below `to`.
  variants: method
  dispatch:
    CPU, CUDA, Meta: random_
  tags: nondeterministic_seeded

- func: random_.to(Tensor(a!) self, int to, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with integers from 0 and below `to`.
  variants: method
  dispatch:
    CPU, CUDA, Meta: random_
  tags: nondeterministic_seeded

- func: random_(Tensor(a!) self, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with integers from 0 up to the largest that its dtype counts to exactly.
  variants: method
  dispatch:
    CPU, CUDA, Meta: random_
  tags: nondeterministic_seeded

- func: exponential_(Tensor(a!) self, float lambd=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with draws from the exponential distribution of rate `lambd`.
  variants: method
  dispatch:
    CPU, CUDA, Meta: exponential_
  tags: nondeterministic_seeded

- func: log_normal_(Tensor(a!) self, float mean=1, float std=2, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills it with numbers whose logarithms are normal.
  variants: method
  dispatch:
    CompositeExplicitAutograd: log_normal_
  tags: nondeterministic_seeded

- func: cauchy_(Tensor(a!) self, float median=0, float sigma=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills it from a Cauchy distribution.
  variants: method
  dispatch:
    CompositeExplicitAutograd: cauchy_
  tags: nondeterministic_seeded

- func: geometric_(Tensor(a!) self, float p, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills it with the numbers of trials up to a first success.
  variants: method
  dispatch:
    CompositeExplicitAutograd: geometric_
  tags: nondeterministic_seeded

- func: bernoulli_.float(Tensor(a!) self, float p=0.5, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with ones, each with probability `p`, and otherwise zeros.
  variants: method
  dispatch:
    CPU, CUDA, Meta: bernoulli_
  tags: nondeterministic_seeded

- func: bernoulli_.Tensor(Tensor(a!) self, Tensor p, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills `self` with ones, each with its probability in `p`, and otherwise zeros.
  variants: method
  dispatch:
    CompositeExplicitAutograd: bernoulli_
  tags: nondeterministic_seeded

# A distribution for each element

- func: bernoulli(Tensor self, *, Generator? generator=None) -> Tensor
  doc: Draws a one or a zero for each element, which is the probability of a one.
  variants: function, method
  out: bernoulli.out
  structured: true
  dispatch:
    CompositeExplicitAutograd: bernoulli_out
  tags: nondeterministic_seeded

- func: bernoulli.p(Tensor self, float p, *, Generator? generator=None) -> Tensor
  doc: Ones with probability `p`, and otherwise zeros, in the likeness of `self`.
  variants: function, method
  dispatch:
    CompositeExplicitAutograd: bernoulli
  tags: nondeterministic_seeded

- func: multinomial(Tensor self, int num_samples, bool replacement=False, *, Generator? generator=None) -> Tensor
  doc: Draws indices, each as likely as its weight in a vector or in each row of a matrix.
  variants: function, method
  out: multinomial.out
  dispatch:
    CompositeExplicitAutograd: multinomial
  tags: nondeterministic_seeded

- func: normal.float_float(float mean, float std, int[] size, *, Generator? generator=None, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Draws from one normal distribution.
  out: normal.float_float_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: normal_out
  tags: nondeterministic_seeded

- func: normal.Tensor_float(Tensor mean, float std=1, *, Generator? generator=None) -> Tensor
  doc: Draws from a normal distribution around each element of `mean`.
  out: normal.Tensor_float_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: normal_out
  tags: nondeterministic_seeded

- func: normal.float_Tensor(float mean, Tensor std, *, Generator? generator=None) -> Tensor
  doc: Draws from a normal distribution for each standard deviation in `std`.
  out: normal.float_Tensor_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: normal_out
  tags: nondeterministic_seeded

- func: normal.Tensor_Tensor(Tensor mean, Tensor std, *, Generator? generator=None) -> Tensor
  doc: Draws from a normal distribution for each pair of `mean` and `std`.
  out: normal.Tensor_Tensor_out
  structured: true
  dispatch:
    CompositeExplicitAutograd: normal_out
  tags: nondeterministic_seeded

- func: poisson(Tensor self, Generator? generator=None) -> Tensor
  doc: A draw from a Poisson distribution for each rate.
  structured: true
  dispatch:
    CompositeExplicitAutograd: poisson_out
  tags: nondeterministic_seeded

- func: binomial(Tensor count, Tensor prob, Generator? generator=None) -> Tensor
  doc: How many of `count` trials succeed, if each does with the probability `prob`.
  structured: true
  dispatch:
    CompositeExplicitAutograd: binomial_out
  tags: nondeterministic_seeded

- func: _standard_gamma(Tensor self, Generator? generator=None) -> Tensor
  doc: A draw from a gamma distribution of scale 1 for each shape.
  structured: true
  dispatch:
    CompositeExplicitAutograd: _standard_gamma_out
  tags: nondeterministic_seeded

- func: _standard_gamma_grad(Tensor self, Tensor output) -> Tensor
  doc: How fast such a draw moves with its shape, if it keeps its quantile.
  structured: true
  dispatch:
    CompositeExplicitAutograd: _standard_gamma_grad_out
