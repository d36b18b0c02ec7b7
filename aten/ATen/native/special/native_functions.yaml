# Special functions, most of them under the names that SciPy gives them. ../README.md explains the
# fields.

- func: special_entr(Tensor self) -> Tensor
  doc: A term of an entropy, `-x * log(x)`. It is 0 at 0, and minus infinity below.
  module: special
  out: special_entr.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: special_erfcx(Tensor self) -> Tensor
  doc: >
    `exp(x * x) * erfc(x)`, with no overflow for a large `x`.
  module: special
  out: special_erfcx.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: special_log_ndtr(Tensor self) -> Tensor
  doc: The logarithm of `ndtr`, accurate far into both tails.
  module: special
  out: special_log_ndtr.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: special_ndtri(Tensor self) -> Tensor
  doc: The inverse of `ndtr`.
  module: special
  out: special_ndtri.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: special_ndtr(Tensor self) -> Tensor
  doc: The share of the standard normal distribution that lies below each element.
  module: special
  out: special_ndtr.out

- func: special_xlog1py(Tensor self, Tensor other) -> Tensor
  doc: >
    `self * log1p(other)`, which is 0 where `self` is.
  module: special
  out: special_xlog1py.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: special_xlog1py.self_scalar(Scalar self, Tensor other) -> Tensor
  doc: The same, with a number.
  module: special
  wraps: special_xlog1py
  out: special_xlog1py.self_scalar_out
  tags: pointwise

- func: special_xlog1py.other_scalar(Tensor self, Scalar other) -> Tensor
  doc: The same, with a number.
  module: special
  wraps: special_xlog1py
  out: special_xlog1py.other_scalar_out
  tags: pointwise

- func: igamma(Tensor self, Tensor other) -> Tensor
  doc: The share below `other` of the gamma distribution with the shape `self`.
  variants: function, method
  inplace: igamma_
  out: igamma.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: igammac(Tensor self, Tensor other) -> Tensor
  doc: The share above `other` of the gamma distribution with the shape `self`.
  variants: function, method
  inplace: igammac_
  out: igammac.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: mvlgamma(Tensor self, int p) -> Tensor
  doc: The logarithm of the gamma function of dimension `p`.
  variants: function, method
  inplace: mvlgamma_
  out: mvlgamma.out
  dispatch:
    CompositeExplicitAutograd: mvlgamma
  tags: pointwise

# Other names

- func: special_digamma(Tensor self) -> Tensor
  doc: The same as `digamma`.
  module: special
  alias_of: digamma
  out: special_digamma.out

- func: special_erf(Tensor self) -> Tensor
  doc: The same as `erf`.
  module: special
  alias_of: erf
  out: special_erf.out

- func: special_erfc(Tensor self) -> Tensor
  doc: The same as `erfc`.
  module: special
  alias_of: erfc
  out: special_erfc.out

- func: special_erfinv(Tensor self) -> Tensor
  doc: The same as `erfinv`.
  module: special
  alias_of: erfinv
  out: special_erfinv.out

- func: special_exp2(Tensor self) -> Tensor
  doc: The same as `exp2`.
  module: special
  alias_of: exp2
  out: special_exp2.out

- func: special_expm1(Tensor self) -> Tensor
  doc: The same as `expm1`.
  module: special
  alias_of: expm1
  out: special_expm1.out

- func: special_log1p(Tensor self) -> Tensor
  doc: The same as `log1p`.
  module: special
  alias_of: log1p
  out: special_log1p.out

- func: special_sinc(Tensor self) -> Tensor
  doc: The same as `sinc`.
  module: special
  alias_of: sinc
  out: special_sinc.out

- func: special_psi(Tensor self) -> Tensor
  doc: The same as `digamma`.
  module: special
  alias_of: digamma
  out: special_psi.out

- func: special_expit(Tensor self) -> Tensor
  doc: The same as `sigmoid`.
  module: special
  alias_of: sigmoid
  out: special_expit.out

- func: special_gammaln(Tensor self) -> Tensor
  doc: The same as `lgamma`.
  module: special
  alias_of: lgamma
  out: special_gammaln.out

- func: special_gammainc(Tensor self, Tensor other) -> Tensor
  doc: The same as `igamma`.
  module: special
  alias_of: igamma
  out: special_gammainc.out

- func: special_gammaincc(Tensor self, Tensor other) -> Tensor
  doc: The same as `igammac`.
  module: special
  alias_of: igammac
  out: special_gammaincc.out

- func: special_logit(Tensor self, float? eps=None) -> Tensor
  doc: The same as `logit`.
  module: special
  alias_of: logit
  out: special_logit.out

- func: special_multigammaln(Tensor self, int p) -> Tensor
  doc: The same as `mvlgamma`.
  module: special
  alias_of: mvlgamma
  out: special_multigammaln.out

- func: special_polygamma(int n, Tensor self) -> Tensor
  doc: The same as `polygamma`.
  module: special
  alias_of: polygamma
  out: special_polygamma.out

- func: special_logsumexp(Tensor self, int[1] dim, bool keepdim=False) -> Tensor
  doc: The same as `logsumexp`.
  module: special
  alias_of: logsumexp
  out: special_logsumexp.out

- func: special_xlogy(Tensor self, Tensor other) -> Tensor
  doc: The same as `xlogy`.
  module: special
  alias_of: xlogy.Tensor
  out: special_xlogy.out

- func: special_xlogy.self_scalar(Scalar self, Tensor other) -> Tensor
  doc: The same as `xlogy`.
  module: special
  alias_of: xlogy.Scalar_Self
  out: special_xlogy.self_scalar_out

- func: special_xlogy.other_scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `xlogy`.
  module: special
  alias_of: xlogy.Scalar_Other
  out: special_xlogy.other_scalar_out

- func: special_round(Tensor self, *, int decimals=0) -> Tensor
  doc: The same as `round`.
  module: special
  out: special_round.out

- func: special_softmax(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: The same as `softmax`.
  module: special
  alias_of: softmax.int

- func: special_log_softmax(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
  doc: The same as `log_softmax`.
  module: special
  alias_of: log_softmax.int
