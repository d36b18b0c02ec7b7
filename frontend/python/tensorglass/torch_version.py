"""`torch.__version__`, which scripts compare with strings and tuples."""

import math
import operator
from collections.abc import Callable
from typing import Any

__all__ = ["TorchVersion"]

# The public part of a version as PEP 440 has it. What follows a "+" does not count.
_FORM = (
    r"v?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|rc)[-_.]?(\d*))?"
    r"(?:[-_.]?(post)[-_.]?(\d*))?(?:[-_.]?(dev)[-_.]?(\d*))?(?:\+[\w.-]+)?"
)


def _rank(version: str) -> tuple[Any, ...] | None:
    """What versions are sorted by; None if this is not one."""
    import re  # It is slow to import, and the package has no other need of it.

    found = re.fullmatch(_FORM, version.strip().lower())
    if found is None:
        return None
    release, stage, stage_number, post, post_number, dev, dev_number = found.groups()
    numbers = list(map(int, release.split(".")))
    while numbers and numbers[-1] == 0:
        numbers.pop()
    # 2.0.dev1 < 2.0a1 < 2.0rc1 < 2.0 < 2.0.post1
    stage = stage or ("" if dev and not post else "z")
    return (
        numbers,
        (stage, int(stage_number or 0)),
        int(post_number or 0) if post else -1,
        int(dev_number or 0) if dev else math.inf,
    )


def _comparison(compare: Callable[[Any, Any], bool]) -> Any:
    def method(self: str, other: Any) -> Any:
        if isinstance(other, (tuple, list)):
            other = ".".join(map(str, other))
        elif hasattr(other, "release"):  # As a `packaging.version.Version` has.
            other = str(other)
        elif not isinstance(other, str):
            return NotImplemented
        ranks = _rank(self), _rank(other)
        return compare(str(self), str(other)) if None in ranks else compare(*ranks)

    return method


class TorchVersion(str):
    """A string that compares as a version does, so that "2.14" comes after "2.2"."""

    __slots__ = ()
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __hash__ = str.__hash__


#: The release of PyTorch whose API this follows, since that is what scripts compare against.
__version__ = TorchVersion("2.14.1+tensorglass")
