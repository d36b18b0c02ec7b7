"""Apple's GPUs, which TensorGlass cannot use."""


def is_available() -> bool:
    """Whether tensors can be put on one."""
    return False


is_built = is_available
