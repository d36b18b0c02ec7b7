"""Timings may differ from the kept ones, and listings may not repeat."""

import re
from pathlib import Path

import pytest
from measurements import measured, roofline
from quotes import Sources
from repeats import repeated_listings

KEPT = "<!-- measured: p.cpp a -->\n```text\non one machine\nnaive   0.6 GFLOP/s\n```"


def printing(folder: Path, output: str) -> Sources:
    return Sources(folder, folder, folder, folder, outputs={("p.cpp", False): {"a": output}})


def test_site_shows_new_timings_and_the_page_keeps_its_own(tmp_path: Path) -> None:
    sources = printing(tmp_path, "on another\nnaive  12.5 GFLOP/s")
    assert "12.5" in measured(KEPT, sources)
    assert measured(KEPT, sources, keeps_numbers=True) == KEPT


@pytest.mark.parametrize("kept", [KEPT, KEPT.partition("\n")[0]])
def test_timings_of_something_else_are_stale(tmp_path: Path, kept: str) -> None:
    sources = printing(tmp_path, "on another\ntiled  12.5 GFLOP/s")
    assert "tiled  12.5" in measured(kept, sources, keeps_numbers=True)


def test_kernel_at_both_limits_is_drawn_at_the_ridge() -> None:
    drawing = roofline("arithmetic: 100 GFLOP/s, memory: 50 GB/s\nmm   2.00  100.0  100.0%\n")
    [ridge] = re.findall(r'points="\S+ (\d+),(\d+) ', drawing)
    assert re.findall(r'cx="(\d+)" cy="(\d+)"', drawing) == [ridge]


@pytest.mark.parametrize(("lines", "found"), [(3, 0), (4, 1)])
def test_listing_in_two_chapters_is_reported(tmp_path: Path, lines: int, found: int) -> None:
    for name in "ab":
        (tmp_path / name).write_text(
            f"<!-- quote: f.cpp {name} -->\n```cpp\n" + "x;\n" * lines + "```"
        )
    assert len(repeated_listings([tmp_path / "a", tmp_path / "b"])) == found
