"""Builds the documentation site. The CMake targets `docs` and `docs_refresh` run this."""

import argparse
import difflib
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import figures
import links
import notebooks
import search
from doxygen import Doxygen
from measurements import measured, roofline
from pages import Page, Stage, find_book, find_manual
from problems import SiteError, fail_if_any
from quotes import Sources
from repeats import repeated_listings

ROOT = Path(__file__).resolve().parents[2]
FIGURES = ROOT / "docs/book/figures"
ROOFLINE_CHAPTER = ROOT / "docs/book/kernels.md"
LAYERS = ("c10", "aten", "autograd", "frontend", "compiler", "distributed", "codegen")


def filled(page: Page, sources: Sources) -> str:
    return measured(sources.fill(page.path), sources, keeps_numbers=True)


def refresh(pages: list[Page], sources: Sources) -> None:
    for page, text in [(page, filled(page, sources)) for page in pages]:
        if text != page.path.read_text():
            page.path.write_text(text)
            print(f"Refreshed {page.path}")
    for figure in filter(figures.is_stale, FIGURES.glob("*.dot")):
        figures.draw(figure)
        print(f"Drew {figure}")
    (FIGURES / "roofline.svg").write_text(roofline(ROOFLINE_CHAPTER.read_text()))


def stale_copies(pages: list[Page], sources: Sources) -> list[str]:
    problems = [
        f"{f}: its SVG is out of date" for f in FIGURES.glob("*.dot") if figures.is_stale(f)
    ]
    for page in pages:
        kept, fresh = page.path.read_text().splitlines(), filled(page, sources).splitlines()
        problems += difflib.unified_diff(kept, fresh, str(page.path), "today", lineterm="", n=1)
    if problems:
        problems.append(
            "The book no longer shows what the code says or does. Build the target docs_refresh, "
            "and check that the text around each change still holds."
        )
    return problems


def add_search(
    stage: Stage, doxygen: Doxygen, listings: dict[str, Path], targets: links.Targets
) -> list[str]:
    """Writes the index, and returns those of the pages' entries that lead nowhere."""
    pages = search.page_entries(stage.pages)
    groups = {
        "Book, course and manual": pages,
        "Names": search.names(doxygen.work / "tags.xml"),
        "Files and their comments": search.comments(ROOT, listings),
    }
    sound = {name: [e for e in entries if targets.has(e[2])] for name, entries in groups.items()}
    search.write(doxygen.work / "html", sound)
    return [f"the search leads to {e[2]}, which is dead" for e in pages if not targets.has(e[2])]


def build(stage: Stage, doxygen: Doxygen, output: Path) -> None:
    """Leaves the site that is in `output` alone unless the new one is sound."""
    fail_if_any(stale_copies(stage.pages, stage.sources))
    shutil.rmtree(doxygen.work, ignore_errors=True)
    stage.write(doxygen.work / "pages")
    site = doxygen.work / "html"
    site.mkdir()
    with ThreadPoolExecutor(1) as meanwhile:  # Doxygen keeps only one core busy.
        runs = [
            meanwhile.submit(notebooks.run, cells, site / name, stage.sources)
            for name, cells in stage.notebooks.items()
        ]
        problems = stage.problems + doxygen.undocumented() + doxygen.write_site()
    problems += [str(error) for run in runs if (error := run.exception())]

    for image in stage.images:
        shutil.copy(image, site)
    timings = measured(ROOFLINE_CHAPTER.read_text(), stage.sources)
    (site / "roofline.svg").write_text(roofline(timings))
    stage.traces.write(site)
    listings = links.find_listings(site)
    links.join_to_source(site, stage.pages, stage.quoted_in, listings)
    targets = links.Targets(site)
    problems += links.mend_and_check(site, targets, stage.pages)
    problems += add_search(stage, doxygen, listings, targets)
    problems += repeated_listings([page.path for page in stage.book])
    code = [
        path
        for layer in LAYERS
        for path in sorted((ROOT / layer).rglob("*"))
        if path.suffix in (".h", ".cpp", ".cuh", ".cu", ".py", ".yaml")
    ]
    problems += links.dead_notes(code + [page.path for page in stage.pages])
    fail_if_any(list(dict.fromkeys(problems)))

    shutil.rmtree(output, ignore_errors=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(site, output)
    print(f"The site is at {output / 'index.html'}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="CMake's build folder")
    parser.add_argument("--doxygen", type=Path, required=True, help="the doxygen program")
    parser.add_argument("--theme", type=Path, required=True, help="doxygen-awesome's folder")
    parser.add_argument("--refresh", action="store_true", help="only update the book's copies")
    options = parser.parse_args()

    folder = options.build.resolve()
    sources = Sources(ROOT, folder / "generated", folder / "docs/book", folder / "python")
    doxygen = Doxygen(options.doxygen, ROOT, sources.generated, options.theme, folder / "site")
    try:
        stage = Stage(sources, find_book(ROOT), find_manual(ROOT))
        if options.refresh:
            refresh(stage.pages, sources)
        else:
            build(stage, doxygen, ROOT / "build/docs/html")
    except SiteError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
