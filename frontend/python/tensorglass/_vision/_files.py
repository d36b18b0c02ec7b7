"""Writes and fetches files so that a failure leaves no part of one behind."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

_TIMEOUT_SECONDS = 60
_MOST_BYTES = 64 << 20  # The largest file that we fetch has 27 MB.


def write_whole(path: Path, content: bytes) -> None:
    """Replaces the file at `path` in one step."""
    target = path.resolve()
    if target.exists() and not target.is_file():  # Such as a pipe, which must stay one.
        target.write_bytes(content)
        return
    partial = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        partial.write_bytes(content)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def download(mirrors: Sequence[str], path: Path, md5: str) -> None:
    """Fetches `path.name` from the first mirror that has it with this checksum."""
    import http.client
    import urllib.request

    problems = []
    for url in (mirror + path.name for mirror in mirrors):
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                content = response.read(_MOST_BYTES)
        except (OSError, http.client.HTTPException) as error:
            problems.append(f"\n  {url}: {error}")
            continue
        if hashlib.md5(content, usedforsecurity=False).hexdigest() == md5:
            return write_whole(path, content)
        problems.append(f"\n  {url}: its checksum is wrong")
    raise RuntimeError(
        f"cannot download {path.name}; get it otherwise and put it in {path.parent}"
        + "".join(problems)
    )
