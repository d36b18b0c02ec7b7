"""Runs Doxygen, for the site and for the list of public names that have no comment."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from problems import SiteError

UNDOCUMENTED = re.compile(r"(.+):(\d+): warning: Member .* is not documented")


def needs_no_comment(warning: str) -> bool:
    """The heading of a `\\name` group speaks for its members, and some members for themselves."""
    member = UNDOCUMENTED.match(warning)
    if not member:
        return False
    lines = Path(member[1]).read_text().splitlines()[: int(member[2])]
    above = "\n".join(lines)
    in_group = above.rfind("/// \\name ") > above.rfind("/// @}")
    return in_group or bool(re.search(r"= delete;|~\w+\(\)| override\b", lines[-1]))


@dataclass(frozen=True)
class Doxygen:
    program: Path
    root: Path
    generated: Path
    theme: Path
    work: Path

    def warnings(self, doxyfile: str) -> list[str]:
        variables = {"GENERATED": self.generated, "THEME": self.theme, "WORK": self.work}
        done = subprocess.run(
            [str(self.program), doxyfile],
            cwd=self.root,
            env={**os.environ, **{f"SITE_{name}": str(path) for name, path in variables.items()}},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise SiteError(f"Doxygen exited with status {done.returncode}:\n{done.stderr}")
        return (done.stderr + (self.work / "warnings.txt").read_text()).splitlines()

    def write_site(self) -> list[str]:
        return self.warnings("docs/Doxyfile")

    def undocumented(self) -> list[str]:
        warnings = self.warnings("docs/site/coverage.Doxyfile")
        return [w for w in warnings if "is not documented" in w and not needs_no_comment(w)]
