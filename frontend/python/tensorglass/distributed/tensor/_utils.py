"""What libraries import in order to load only their own shard of a weight."""

from collections.abc import Sequence

from tensorglass.distributed.device_mesh import DeviceMesh
from tensorglass.distributed.tensor._spec import Spec, only_placement
from tensorglass.distributed.tensor.placement_types import Placement


def compute_local_shape_and_global_offset(
    global_shape: Sequence[int], mesh: DeviceMesh, placements: Sequence[Placement]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The shape of this rank's part of a tensor, and where that starts in the whole."""
    spec = Spec(mesh, only_placement(mesh, placements, len(global_shape)), tuple(global_shape))
    return spec.local_shape(), spec.offsets()
