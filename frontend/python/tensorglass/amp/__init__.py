"""Mixed precision: `autocast` picks each operator's dtype, and `GradScaler` guards float16."""

from tensorglass.amp.autocast_mode import autocast, custom_bwd, custom_fwd, is_autocast_available
from tensorglass.amp.grad_scaler import GradScaler

__all__ = ["GradScaler", "autocast", "custom_bwd", "custom_fwd", "is_autocast_available"]
