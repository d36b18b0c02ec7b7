"""How a chapter's examples become tabs and notebooks."""

from pathlib import Path

import notebooks
import pytest
import tabs
from quotes import Sources

FLAT = '''"""About."""
base = 1
print("== one")
# [one]
print(base)
# [one]
print("== two")
print(base + 1)
'''
FUNCTIONS = '''"""About."""
base = 0


def two():
    print(base + 2)


def one():
    # [one]
    print(base + 1)
    # [one]


if __name__ == "__main__":
    seen = []
    for part in (*(one,), two):
        print("==", part.__name__)
        part()
        seen.append(part)
'''
CHAPTER = """\
## Counting

Begin at [one](other.md):

<!-- quote: docs/book/programs/p.py one -->
```python
print(base)
```

<!-- output: p.py one -->
```text
1
```

That was one.
"""


@pytest.mark.parametrize("source", [FLAT, FUNCTIONS])
def test_notebook_has_a_cell_for_each_part_among_its_prose(source, tmp_path, capsys):
    (tmp_path / "p.py").write_text(source)
    cells = notebooks.cells_of("Title", CHAPTER, tmp_path / "p.py")
    scope, read = {}, []
    for kind, text in cells[1:]:
        assert "# [" not in text and "About" not in text
        if kind == "code":
            exec(text, scope)
        read.append(capsys.readouterr().out if kind == "code" else text)
    assert read == ["", "## Counting", "Begin at one:", "1\n", "That was one.", "2\n"]


def test_program_that_starts_itself_again_gets_no_notebook():
    assert notebooks.split(FLAT + "run(__file__)\n") == {}


def test_twin_adds_its_code_and_its_own_output(tmp_path: Path):
    programs = tmp_path / tabs.PROGRAMS
    programs.mkdir(parents=True)
    sources = Sources(tmp_path, tmp_path / "generated", tmp_path, tmp_path)
    assert tabs.add(CHAPTER, sources) == CHAPTER

    (programs / "p.cpp").write_text("// [one]\nprint(1.0);\n// [one]\n")
    (tmp_path / "book_p").write_text("#!/bin/sh\necho == one; echo 1.0\n")
    (tmp_path / "book_p").chmod(0o755)
    text = tabs.add(CHAPTER, sources)
    assert tabs.MARK.findall(text) == ["start on Python", "Python", "C++", "end"] * 2
    assert "```cpp\nprint(1.0);\n```" in text and "```text\n1.0\n```" in text


def test_chapter_in_cpp_opens_on_cpp_and_gives_its_prose_to_the_twins_notebook(tmp_path: Path):
    programs = tmp_path / tabs.PROGRAMS
    programs.mkdir(parents=True)
    (programs / "p.py").write_text(FLAT)
    sources = Sources(tmp_path, tmp_path, tmp_path, tmp_path)
    sources.outputs["p.py", False] = {"one": "1"}
    chapter = CHAPTER.replace("p.py", "p.cpp").replace("```python", "```cpp")
    alone = chapter.replace(" one -->", " other -->")

    marks = tabs.MARK.findall(tabs.add(chapter + alone, sources))
    assert marks == ["start on C++", "Python", "C++", "end"] * 2
    assert tabs.in_python(alone, sources) == alone
    cells = notebooks.cells_of("Title", tabs.in_python(chapter, sources), programs / "p.py")
    assert ("markdown", "That was one.") in cells


@pytest.mark.parametrize("above", ["", "<!-- quote: binding.{} part -->\n"])
def test_neighbouring_blocks_are_not_taken_for_one_example(above: str, tmp_path: Path):
    text = f"{above.format('py')}```python\n1\n```\n\n{above.format('cpp')}```cpp\n2\n```"
    assert tabs.add(text, Sources(tmp_path, tmp_path, tmp_path, tmp_path)) == text
