# The derivatives of ATen/native/factories. ../README.md explains the fields.

- no_gradient: >
    empty_like, zeros_like, ones_like, full_like, new_empty, new_zeros, new_ones, new_full,
    new_empty_strided, linspace.Tensor_Tensor, linspace.Tensor_Scalar, linspace.Scalar_Tensor,
    logspace.Tensor_Tensor, logspace.Tensor_Scalar, logspace.Scalar_Tensor
