// The columns of each Q here stay orthonormal, so Q' dQ is antisymmetric.
#include <ATen/ops/factories.h>
#include <ATen/ops/linalg.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>
#include <autograd/derivatives/linalg/Formulas.h>

namespace torch::autograd::formulas {
namespace {

// How a loss changes as the `vectors` turn into one another, over the gap between their `values`.
// It is not finite where two values are equal, since their vectors could then be any.
Tensor turning_over_gaps(const Tensor& vectors, const Tensor& grad, const Tensor& values) {
  const Tensor overlap = vectors.mT().matmul(grad);
  const Tensor gaps = values.unsqueeze(-2) - values.unsqueeze(-1);
  return (overlap - overlap.mT()) / (gaps + eye(values.size(-1), values.options()));
}

// What the gradient of the left singular vectors gives. Transposing gives that of the right ones.
Tensor through_left_vectors(const Tensor& grad, const Tensor& left, const Tensor& values,
                            const Tensor& right) {
  const Tensor scales = values.unsqueeze(-2);
  Tensor sum = left.matmul(turning_over_gaps(left, grad, values.square()) * scales);
  // In a tall matrix, they can also leave the space that they span.
  if (left.size(-2) > left.size(-1))
    sum = sum + (grad - left.matmul(left.mT().matmul(grad))) / scales;
  return sum.matmul(right);
}

}  // namespace

// Q' dA inv(R) is Q' dQ plus the triangle dR inv(R), so what is below its diagonal fixes both.
Tensor qr_gradient(const Tensor& q_grad, const Tensor& r_grad, const Tensor& q, const Tensor& r) {
  TORCH_CHECK(q.dim() >= 2, "the mode 'r' leaves out Q, which the gradient needs; use 'reduced'");
  const int64_t side = r.size(-2);
  TORCH_CHECK(side <= r.size(-1),
              "the last columns of a complete Q could be any, so it has no "
              "gradient; use the mode 'reduced'");
  const Tensor of_r = r_grad.defined() ? r_grad : zeros_like(r);

  // The columns of a wide matrix that are past the square only add Q' times themselves to R.
  const Tensor square = r.slice(-1, 0, side);
  const Tensor of_rest = of_r.slice(-1, side);
  Tensor of_q = q.matmul(r.slice(-1, side).matmul(of_rest.mT()));
  if (q_grad.defined()) of_q = of_q + q_grad;
  const Tensor inner = (square.matmul(of_r.slice(-1, 0, side).mT()) - of_q.mT().matmul(q)).tril();
  const Tensor of_square = linalg_solve_triangular(
      square.mT(), of_q + q.matmul(inner + inner.tril(-1).mT()), /*upper=*/false, /*left=*/false);
  return cat({of_square, q.matmul(of_rest)}, -1);
}

// The diagonal of U' dA V has the changes in the values, and the rest turns the vectors.
Tensor svd_gradient(TensorList grads, const Tensor& left, const Tensor& values,
                    const Tensor& right) {
  TORCH_CHECK(left.dim() >= 2, "the gradient needs the singular vectors, which were left out");
  // The further vectors of full matrices could be any, and count as constants.
  const int64_t count = values.size(-1);
  const Tensor u = left.narrow(-1, 0, count);
  const Tensor vh = right.narrow(-2, 0, count);
  const Tensor of_values = grads[1].defined() ? grads[1] : zeros_like(values);
  Tensor sum = (u * of_values.unsqueeze(-2)).matmul(vh);
  if (grads[0].defined())
    sum = sum + through_left_vectors(grads[0].narrow(-1, 0, count), u, values, vh);
  if (grads[2].defined()) {
    sum = sum +
          through_left_vectors(grads[2].narrow(-2, 0, count).mT(), vh.mT(), values, u.mT()).mT();
  }
  return sum;
}

// V' dA V has the changes in the values on its diagonal, and V' dV times the gaps elsewhere.
Tensor eigh_gradient(const Tensor& values_grad, const Tensor& vectors_grad, const Tensor& values,
                     const Tensor& vectors) {
  TORCH_CHECK(vectors.dim() >= 2, "the gradient needs the eigenvectors, which were left out");
  const Tensor of_values = values_grad.defined() ? values_grad : zeros_like(values);
  Tensor sum = vectors * of_values.unsqueeze(-2);
  if (vectors_grad.defined()) {
    sum = sum + vectors.matmul(turning_over_gaps(vectors, vectors_grad, values) / 2);
  }
  return sum.matmul(vectors.mT());
}

// In the powers of the blocks [X, G; 0, X], the corner is the derivative of X's power towards G.
// That is linear in G, which is scaled so as not to add to the norm.
Tensor matrix_exp_gradient(const Tensor& grad, const Tensor& matrix) {
  if (matrix.numel() == 0) return grad;
  const int64_t side = matrix.size(-1);
  const Tensor norm = linalg_matrix_norm(grad.detach(), 1, {-2, -1}, /*keepdim=*/true);
  const Tensor scale = where(norm > 0, norm, 1);
  const Tensor x = matrix.mT();
  const Tensor blocks = cat({cat({x, grad / scale}, -1), cat({zeros_like(x), x}, -1)}, -2);
  return blocks.matrix_exp().slice(-2, 0, side).slice(-1, side) * scale;
}

}  // namespace torch::autograd::formulas
