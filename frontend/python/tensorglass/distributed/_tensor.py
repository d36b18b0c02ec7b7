"""Where `distributed.tensor` was before PyTorch 2.5. Libraries still import it from here."""

from tensorglass.distributed.tensor import *  # noqa: F403
