/// \file
/// The derivatives of solvers and factorisations.
///
/// Each comes from differentiating the equation that defines the result, such as `A X = B`, and
/// solving that for the change in the result. Comments write `A'` for a transpose, `dA` for a
/// change in `A` and `gA` for its gradient.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

// Solvers.cpp. A pair is in the order of the operator's arguments, and has the gradient of the
// matrix only if `wants_matrix`.

GradientPair solve_gradients(const Tensor& grad, const Tensor& matrix, at::IntArrayRef known_sizes,
                             const Tensor& solution, bool left, bool wants_matrix);
GradientPair triangular_solve_gradients(const Tensor& grad, const Tensor& matrix,
                                        const Tensor& solution, bool upper, bool left, bool unit,
                                        bool wants_matrix);
GradientPair lu_solve_gradients(const Tensor& grad, const Tensor& lu, const Tensor& pivots,
                                const Tensor& solution, bool left, bool adjoint, bool wants_matrix);
GradientPair cholesky_solve_gradients(const Tensor& grad, const Tensor& factor,
                                      const Tensor& solution, bool upper, bool wants_matrix);
GradientPair least_squares_gradients(const Tensor& solution_grad, const Tensor& residuals_grad,
                                     const Tensor& matrix, const Tensor& known,
                                     const Tensor& solution, std::optional<double> rcond);
Tensor inverse_gradient(const Tensor& grad, const Tensor& inverse);
Tensor pseudoinverse_gradient(const Tensor& grad, const Tensor& matrix, const Tensor& inverse);
Tensor determinant_gradient(const Tensor& grad, const Tensor& matrix, const Tensor& determinant);
Tensor log_determinant_gradient(const Tensor& grad, const Tensor& matrix);
Tensor lu_gradient(const Tensor& grad, const Tensor& lu, const Tensor& pivots);
Tensor cholesky_gradient(const Tensor& grad, const Tensor& factor, bool upper);
/// The other way: from the gradient of a matrix to that of its Cholesky factor.
Tensor cholesky_factor_gradient(const Tensor& grad, const Tensor& factor, bool upper);

// Spectra.cpp. Of several gradients, all but one may be undefined.

Tensor qr_gradient(const Tensor& q_grad, const Tensor& r_grad, const Tensor& q, const Tensor& r);
Tensor svd_gradient(at::TensorList grads, const Tensor& left, const Tensor& values,
                    const Tensor& right);
Tensor eigh_gradient(const Tensor& values_grad, const Tensor& vectors_grad, const Tensor& values,
                     const Tensor& vectors);
Tensor matrix_exp_gradient(const Tensor& grad, const Tensor& matrix);

}  // namespace torch::autograd::formulas
