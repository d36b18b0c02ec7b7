"""The same names as `distributed.fsdp`."""

from tensorglass.distributed.fsdp import *  # noqa: F403
