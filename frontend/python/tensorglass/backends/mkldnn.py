"""oneDNN, which TensorGlass does not use. Its switches keep their values and change nothing."""

enabled = True
deterministic = False


def is_available() -> bool:
    """Whether this build has it."""
    return False
