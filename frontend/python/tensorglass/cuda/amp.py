"""The older spelling of `torch.amp` for CUDA."""

from functools import partial

from tensorglass import amp
from tensorglass._constants import float16
from tensorglass.amp._per_device import classes_for

autocast, GradScaler = classes_for("cuda", float16)
custom_fwd = partial(amp.custom_fwd, device_type="cuda")
custom_bwd = partial(amp.custom_bwd, device_type="cuda")
