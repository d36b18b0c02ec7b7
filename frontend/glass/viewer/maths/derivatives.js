// The derivatives of common operators as mathematics, for real numbers. The line of
// derivatives.yaml often only names a kernel, such as `tanh_backward`, which teaches nothing.
//
// An entry begins with its operators. After a colon, it says which argument each symbol stands
// for; `x` is `self` unless it says otherwise. After a bar come the arguments' values for which it
// holds. Its formulas are in the notation of notation.js, and a line after `#` is a remark.
//
// tests/viewer/test_mathematics.py evaluates every entry, against its operator and against autograd.
"use strict";

const DERIVATIVES = `
add.Tensor add.Scalar: a=self b=other α=alpha
  y = a + α*b;  ∂a = g;  ∂b = α*g
sub.Tensor sub.Scalar: a=self b=other α=alpha
  y = a - α*b;  ∂a = g;  ∂b = -α*g
rsub.Tensor rsub.Scalar: a=self b=other α=alpha
  y = b - α*a;  ∂a = -α*g;  ∂b = g
mul.Tensor mul.Scalar: a=self b=other
  y = a*b;  ∂a = g*b;  ∂b = g*a
div.Tensor div.Scalar: a=self b=other
  y = a/b;  ∂a = g/b;  ∂b = -g*(a/b^2)
pow.Tensor_Scalar pow.Tensor_Tensor pow.Scalar: p=exponent
  y = x^p;  ∂x = g*p*x^(p - 1);  ∂p = g*y*log(x)
lerp.Scalar lerp.Tensor: a=self b=end w=weight
  y = (1 - w)*a + w*b;  ∂a = g*(1 - w);  ∂b = g*w;  ∂w = g*(b - a)
maximum: a=self b=other
  y = max(a, b);  ∂a = g*[a > b];  ∂b = g*[b > a]
  # A tie gives half to each.
minimum: a=self b=other
  y = min(a, b);  ∂a = g*[a < b];  ∂b = g*[b < a]
  # A tie gives half to each.
atan2: a=self b=other
  y = atan2(a, b);  ∂a = g*(b/(a^2 + b^2));  ∂b = -g*(a/(a^2 + b^2))
logaddexp: a=self b=other
  y = log(e^a + e^b);  ∂a = g*e^(a - y);  ∂b = g*e^(b - y)
where.self: c=condition a=self b=other
  y = c*a + (1 - c)*b;  ∂a = g*c;  ∂b = g*(1 - c)
masked_fill.Scalar: m=mask v=value
  y = (1 - m)*x + m*v;  ∂x = g*(1 - m)
clamp_min: l=min
  y = max(x, l);  ∂x = g*[x > l]
clamp_max: u=max
  y = min(x, u);  ∂x = g*[x < u]
clamp: l=min | max=None
  y = max(x, l);  ∂x = g*[x > l]
clamp: u=max | min=None
  y = min(x, u);  ∂x = g*[x < u]
clamp: l=min u=max
  y = min(max(x, l), u);  ∂x = g*[x > l]*[x < u]

neg
  y = -x;  ∂x = -g
abs
  y = abs(x);  ∂x = g*sign(x)
reciprocal
  y = 1/x;  ∂x = -g*y^2
sqrt
  y = sqrt(x);  ∂x = g/(2*y)
rsqrt
  y = 1/sqrt(x);  ∂x = -g*(y^3/2)
exp
  y = e^x;  ∂x = g*y
expm1
  y = e^x - 1;  ∂x = g*(y + 1)
log
  y = log(x);  ∂x = g/x
log1p
  y = log(1 + x);  ∂x = g/(1 + x)
sin
  y = sin(x);  ∂x = g*cos(x)
cos
  y = cos(x);  ∂x = -g*sin(x)
tan
  y = tan(x);  ∂x = g*(1 + y^2)
erf
  y = erf(x);  ∂x = g*(2/sqrt(π))*e^(-x^2)
logit | eps=None
  y = log(x/(1 - x));  ∂x = g/(x*(1 - x))

tanh
  y = tanh(x);  ∂x = g*(1 - y^2)
sigmoid
  y = 1/(1 + e^(-x));  ∂x = g*y*(1 - y)
relu
  y = max(x, 0);  ∂x = g*[y > 0]
leaky_relu: s=negative_slope
  y = max(x, 0) + s*min(x, 0);  ∂x = g*([x > 0] + s*[x <= 0])
_prelu_kernel: w=weight
  y = max(x, 0) + w*min(x, 0);  ∂x = g*([x > 0] + w*[x <= 0]);  ∂w = g*min(x, 0)
hardtanh: l=min_val u=max_val
  y = min(max(x, l), u);  ∂x = g*[x > l]*[x < u]
elu: α=alpha | scale=1 input_scale=1
  y = max(x, 0) + α*(e^x - 1)*[x <= 0];  ∂x = g*([x > 0] + α*e^x*[x <= 0])
gelu | approximate=tanh
  c = sqrt(2/π);  t = tanh(c*(x + 0.044715*x^3));  y = (x/2)*(1 + t)
  ∂x = (g/2)*(1 + t + c*x*(1 - t^2)*(1 + 0.134145*x^2))
gelu
  Φ = (1 + erf(x/sqrt(2)))/2;  y = x*Φ;  ∂x = g*(Φ + x*(e^(-x^2/2)/sqrt(2*π)))
silu
  s = 1/(1 + e^(-x));  y = x*s;  ∂x = g*s*(1 + x*(1 - s))
softplus: β=beta
  y = log(1 + e^(β*x))/β;  ∂x = g/(1 + e^(-β*x))
  # Above the threshold it is the identity.
log_sigmoid_forward
  y = -log(1 + e^(-x));  ∂x = g/(1 + e^x)
native_dropout: x=input p=p | train=true
  y = (m*x)/(1 - p);  ∂x = (m*g)/(1 - p)
  # The mask m is 0 with probability p, and else 1. The node keeps it.

mm bmm: A=self B=mat2
  Y = A@B;  ∂A = G@B';  ∂B = A'@G
addmm: C=self A=mat1 B=mat2 α=alpha β=beta
  Y = α*A@B + β*C;  ∂A = α*G@B';  ∂B = α*A'@G;  ∂C = β*G
baddbmm: C=self A=batch1 B=batch2 α=alpha β=beta
  Y = α*A@B + β*C;  ∂A = α*G@B';  ∂B = α*A'@G;  ∂C = β*G
mv: A=self v=vec
  y[i] = sum(j, A[i, j]*v[j]);  ∂A[i, j] = g[i]*v[j];  ∂v[j] = sum(i, g[i]*A[i, j])
dot: a=self b=tensor
  y = sum(i, a[i]*b[i]);  ∂a = g*b;  ∂b = g*a
t: X=self
  Y = X';  ∂X = G'
linalg_inv_ex: A=A
  Y = A^(-1);  ∂A = -Y'@G@Y'
_linalg_det: A=A
  y = det(A);  ∂A = g*y*(A^(-1))'
_linalg_solve_ex: A=A B=B | left=None
  Y = A^(-1)@B;  H = (A^(-1))'@G;  ∂A = -H@Y';  ∂B = H
convolution: x=input w=weight b=bias | transposed=false
  y[f, p] = b[f] + sum(c, t, w[f, c, t]*x[c, p + t])
  ∂x[c, i] = sum(f, t, w[f, c, t]*g[f, i - t])
  ∂w[f, c, t] = sum(p, g[f, p]*x[c, p + t]);  ∂b[f] = sum(p, g[f, p])
  # For one example and one group, with a stride of 1 and no padding or dilation.

sum sum.dim_IntList
  y = sum(i, x[i]);  ∂x[i] = g
mean mean.dim
  y = (1/n)*sum(i, x[i]);  ∂x[i] = g/n
  # Each mean is of n elements.
prod
  y = prod(x);  ∂x[i] = g*(y/x[i])
  # It multiplies the other elements and does not divide, since one may be 0.
max amax
  y = max(x);  ∂x[i] = g*[x[i] == y]
  # Elements that tie share it equally.
min amin
  y = min(x);  ∂x[i] = g*[x[i] == y]
  # Elements that tie share it equally.
max.dim
  y = max(x);  ∂x[i] = g*[x[i] == y]
  # Of elements that tie, only the one whose index was returned gets it.
min.dim
  y = min(x);  ∂x[i] = g*[x[i] == y]
  # Of elements that tie, only the one whose index was returned gets it.
logsumexp
  y = log(sum(i, e^x[i]));  ∂x[i] = g*e^(x[i] - y)
var.correction
  μ = mean(x);  y = (1/(n - c))*sum(i, (x[i] - μ)^2);  ∂x[i] = g*((2*(x[i] - μ))/(n - c))
  # Each is of n elements, and c is the correction, by default 1.
std.correction
  μ = mean(x);  y = sqrt((1/(n - c))*sum(i, (x[i] - μ)^2));  ∂x[i] = g*((x[i] - μ)/((n - c)*y))
  # Each is of n elements, and c is the correction, by default 1.
linalg_vector_norm | ord=2
  y = sqrt(sum(i, x[i]^2));  ∂x[i] = g*(x[i]/y)
cumsum
  y[i] = sum(j, [j <= i]*x[j]);  ∂x[j] = sum(i, [i >= j]*g[i])
_softmax _safe_softmax
  y[i] = e^x[i]/sum(j, e^x[j]);  ∂x[i] = y[i]*(g[i] - sum(j, g[j]*y[j]))
_log_softmax
  y[i] = x[i] - log(sum(j, e^x[j]));  ∂x[i] = g[i] - e^y[i]*sum(j, g[j])

embedding: W=weight k=indices | scale_grad_by_freq=false
  y[i, c] = W[k[i], c];  ∂W[r, c] = sum(i, [k[i] == r]*g[i, c])
  # A row that was looked up twice gets both gradients. The padding row gets none.
index_select gather: k=index
  y[i] = x[k[i]];  ∂x[j] = sum(i, [k[i] == j]*g[i])
select.int: k=index
  y = x[k];  ∂x[i] = g*[i == k]
expand
  y = x;  ∂x = g

native_layer_norm: x=input γ=weight β=bias ε=eps
  μ = mean(x);  σ = sqrt(mean((x - μ)^2) + ε);  z = (x - μ)/σ;  y = γ*z + β
  h = γ*g;  ∂x = (h - mean(h) - z*mean(h*z))/σ;  ∂γ = g*z;  ∂β = g
  # The means are over one row.
native_batch_norm _native_batch_norm_legit: x=input γ=weight β=bias ε=eps | training=true
  μ = mean(x);  σ = sqrt(mean((x - μ)^2) + ε);  z = (x - μ)/σ;  y = γ*z + β
  h = γ*g;  ∂x = (h - mean(h) - z*mean(h*z))/σ;  ∂γ = g*z;  ∂β = g
  # The means are over one channel of the whole batch.
native_group_norm: x=input γ=weight β=bias ε=eps
  μ = mean(x);  σ = sqrt(mean((x - μ)^2) + ε);  z = (x - μ)/σ;  y = γ*z + β
  h = γ*g;  ∂x = (h - mean(h) - z*mean(h*z))/σ;  ∂γ = g*z;  ∂β = g
  # The means are over one group of one example.
_fused_rms_norm: x=input γ=weight ε=eps
  σ = sqrt(mean(x^2) + ε);  z = x/σ;  y = γ*z
  h = γ*g;  ∂x = (h - z*mean(h*z))/σ;  ∂γ = g*z
  # The means are over one row.
_scaled_dot_product_flash_attention_for_cpu _attention_by_blocks: Q=query K=key V=value | dropout_p=0
  P = softmax(c*Q@K' + M);  Y = P@V
  H = G@V';  S = P⊙(H - rowsum(P⊙H));  ∂Q = c*S@K;  ∂K = c*S'@Q;  ∂V = P'@G
  # c is the scale, and M the mask: −∞ where a query may not see a key. Backward works P out again.
_attention_weights: Q=query K=key c=scale
  Y = softmax(c*Q@K' + M);  S = Y⊙(G - rowsum(Y⊙G));  ∂Q = c*S@K;  ∂K = c*S'@Q
  # M is the mask: −∞ where a query may not see a key.

nll_loss_forward: t=target | weight=None reduction=1
  y = -(1/n)*sum(i, x[i, t[i]]);  ∂x[i, c] = -(g/n)*[c == t[i]]
  # n counts the rows whose target is not ignored.
nll_loss_forward: t=target | weight=None reduction=2
  y = -sum(i, x[i, t[i]]);  ∂x[i, c] = -g*[c == t[i]]
nll_loss_forward: t=target | weight=None reduction=0
  y[i] = -x[i, t[i]];  ∂x[i, c] = -g[i]*[c == t[i]]
mse_loss: t=target | reduction=1
  y = (1/n)*sum(i, (x[i] - t[i])^2);  ∂x = ((2*g)/n)*(x - t);  ∂t = ((2*g)/n)*(t - x)
mse_loss: t=target | reduction=2
  y = sum(i, (x[i] - t[i])^2);  ∂x = 2*g*(x - t);  ∂t = 2*g*(t - x)
mse_loss: t=target | reduction=0
  y = (x - t)^2;  ∂x = 2*g*(x - t);  ∂t = 2*g*(t - x)
binary_cross_entropy: t=target | weight=None reduction=1
  y = -mean(t*log(x) + (1 - t)*log(1 - x));  ∂x = (g/n)*((x - t)/(x*(1 - x)))
  # The mean is of n elements.
binary_cross_entropy_with_logits: t=target | weight=None pos_weight=None reduction=1
  s = 1/(1 + e^(-x));  y = -mean(t*log(s) + (1 - t)*log(1 - s));  ∂x = (g/n)*(s - t)
  # The mean is of n elements.
`;
