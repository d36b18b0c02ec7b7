"""Intel's MKL, which TensorGlass does not use."""


def is_available() -> bool:
    """Whether this build has it."""
    return False
