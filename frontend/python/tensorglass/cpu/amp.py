"""The older spelling of `torch.amp` for the CPU."""

from tensorglass._constants import bfloat16
from tensorglass.amp._per_device import classes_for

autocast, GradScaler = classes_for("cpu", bfloat16)
