"""`--install-alias`: makes plain `import torch` give TensorGlass in this environment.

It installs a distribution called `torch`, of one small file and the command `torchrun`, with the
metadata that pip writes. So pip takes a library's need of PyTorch as met, and `pip uninstall torch`
removes it too.
"""

import importlib.machinery
import importlib.metadata
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from tensorglass._alias import MARK
from tensorglass.torch_version import __version__

_SOURCE = '''"""This is TensorGlass. `python -m tensorglass --remove-alias` removes it."""

from tensorglass import _alias

_alias.stand_in_for(__name__)
'''

_TORCHRUN = f"""#!/bin/sh
exec {shlex.quote(sys.executable)} -m tensorglass.distributed.run "$@"
"""

_METADATA = f"""Metadata-Version: 2.1
Name: torch
Version: {__version__}
Summary: An alias that makes `import torch` give TensorGlass
"""
# We need none of these. PyTorch does, and so libraries use them without asking for them.
_BROUGHT = ("filelock", "fsspec", "jinja2", "networkx", "setuptools", "sympy", "typing-extensions")
_METADATA += "".join(f"Requires-Dist: {name}\n" for name in _BROUGHT)


def _is_alias(package: Path) -> bool:
    return (package / MARK).is_file()


def _torchrun() -> Path:
    return Path(sysconfig.get_path("scripts"), "torchrun")


def _refuse_beside_pytorch(site: Path) -> None:
    # The folder that the command was run in is on the path for this run only.
    folders = [folder for folder in sys.path if os.path.abspath(folder) != os.getcwd()]
    spec = importlib.machinery.PathFinder.find_spec("torch", folders)
    places = [Path(spec.origin).parent] if spec and spec.origin else []
    places += [site / "torch"] if any((site / "torch").glob("*.*")) else []
    for found in importlib.metadata.distributions(name="torch", path=folders):
        places += [] if "+tensorglass" in found.version else [Path(str(found.locate_file("")))]
    for place in places:
        if not _is_alias(place):
            raise RuntimeError(
                f"PyTorch is installed here, in {place}. Uninstall it, or use another environment"
            )


def _remove(site: Path) -> bool:
    records = list(site.glob("torch-*+tensorglass.dist-info"))
    package = site / "torch"
    if _is_alias(package):
        # If pip has since put PyTorch over the alias, those files stay.
        source = package / "__init__.py"
        if source.is_file() and "_alias.stand_in_for" not in source.read_text(errors="replace"):
            (package / MARK).unlink()
        else:
            records.append(package)
    if _torchrun().is_file() and b"tensorglass.distributed" in _torchrun().read_bytes():
        _torchrun().unlink()
    for folder in records:
        shutil.rmtree(folder)
    return bool(records)


def install() -> str:
    """Writes the alias, and says so. Raises where PyTorch is installed."""
    site = Path(sysconfig.get_path("purelib"))
    _refuse_beside_pytorch(site)
    _remove(site)
    record = f"torch-{__version__}.dist-info"
    files = {
        f"torch/{MARK}": "",
        "torch/__init__.py": _SOURCE,
        os.path.relpath(_torchrun(), site): _TORCHRUN,
        f"{record}/METADATA": _METADATA,
        f"{record}/INSTALLER": "tensorglass\n",
        f"{record}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{record}/top_level.txt": "torch\n",
    }
    files[f"{record}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{record}/RECORD"])
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    _torchrun().chmod(0o755)
    return f"`import torch` now gives TensorGlass, in {site}"


def remove() -> str:
    """Removes the alias, and says whether there was one."""
    site = Path(sysconfig.get_path("purelib"))
    return f"removed the alias from {site}" if _remove(site) else f"there is no alias in {site}"
