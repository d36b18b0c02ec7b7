"""Functions from all numbers onto a constrained set, so that an optimizer can ignore the bounds."""

from tensorglass.distributions import constraints, transforms
from tensorglass.distributions.transforms import AffineTransform, ComposeTransform, Transform


def _onto(constraint: constraints.Constraint, one_to_one: bool) -> Transform:
    if constraint is constraints.real:
        return transforms.identity_transform
    if constraint is constraints.simplex:
        return transforms.StickBreakingTransform() if one_to_one else transforms.SoftmaxTransform()
    if constraint is constraints.lower_cholesky and not one_to_one:
        return transforms.LowerCholeskyTransform()
    if isinstance(constraint, constraints.independent):
        each = _onto(constraint.base_constraint, one_to_one)
        return transforms.IndependentTransform(each, constraint.reinterpreted_batch_ndims)
    if not isinstance(constraint, constraints._Range) or constraint.is_discrete:
        raise NotImplementedError(f"TensorGlass lacks a transform onto {constraint}")
    low, high = (getattr(constraint, name, None) for name in ("lower_bound", "upper_bound"))
    if low is not None and high is not None:
        return ComposeTransform([transforms.SigmoidTransform(), AffineTransform(low, high - low)])
    away = AffineTransform(high, -1) if low is None else AffineTransform(low, 1)
    return ComposeTransform([transforms.ExpTransform(), away])


def biject_to(constraint: constraints.Constraint) -> Transform:
    """A one-to-one function onto the set."""
    return _onto(constraint, one_to_one=True)


def transform_to(constraint: constraints.Constraint) -> Transform:
    """The simplest function onto the set, which need not be one-to-one."""
    return _onto(constraint, one_to_one=False)
