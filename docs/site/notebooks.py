"""Makes a Jupyter notebook of each chapter's Python program, and runs it.

Each part of the program becomes a cell, between the paragraphs that stand round it in the chapter.
The cells keep the program's order, since a part may rely on those before it.
"""

import ast
import json
import re
import sys
import tempfile
import textwrap
from pathlib import Path

from problems import SiteError
from quotes import BLOCK, MARKER, Sources

ANNOUNCEMENT = re.compile(r'^print\("== (\w+)"\)\n', re.M)
LOOP = re.compile(r'^ *print\("==", (\w+)\.__name__\)\n', re.M)
# Such a program starts other processes from its own file, which a notebook does not have.
NEEDS_A_FILE = re.compile(r"__file__|spawn|subprocess|torchrun|sys\.argv")
INTRODUCTION = """\
# {title}

These are the examples of a chapter of TensorGlass's book, which has the full explanation. To run \
them, do this in TensorGlass's folder:

```sh
./dev python
.venv/bin/python -m tensorglass --install-alias  # `import torch` now gives TensorGlass.
.venv/bin/pip install notebook
.venv/bin/jupyter notebook {name}
```

To watch some lines in the viewer, put them under `with torch.trace() as trace:`, and end the cell \
with `trace`."""


def tidied(code: str) -> str:
    lines = (line for line in code.splitlines() if not MARKER.fullmatch(line))
    text = re.sub(r"  # type: ignore\[.*\]", "", "\n".join(lines))
    return re.sub(r"\n{4,}", "\n\n\n", text).strip()


def split(source: str) -> dict[str, str]:
    """The code of each part, after the set-up, whose name is "". Empty if that cannot be done."""
    if NEEDS_A_FILE.search(source):
        return {}
    tree, lines = ast.parse(source), source.splitlines(keepends=True)

    def text_of(node: ast.stmt) -> str:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        return "".join(lines[first - 1 : node.end_lineno])

    body = source.replace(text_of(tree.body[0]), "", 1) if ast.get_docstring(tree) else source
    if ANNOUNCEMENT.search(body):
        pieces = ["", *ANNOUNCEMENT.split(body)]
        return {name: tidied(code) for name, code in zip(pieces[::2], pieces[1::2], strict=True)}

    # Or else the parts are functions, which a loop at the end calls, perhaps under an `if`.
    last = tree.body[-1]
    *before, loop = last.body if isinstance(last, ast.If) else [last]
    if not isinstance(loop, ast.For) or not (announcement := LOOP.search(text_of(loop))):
        return {}
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    names = [name for name in re.findall(r"\w+", ast.unparse(loop.iter)) if name in functions]
    calls = textwrap.dedent(text_of(loop).partition(announcement[0])[2])
    parts = {}
    for name in names:
        definition = text_of(functions[name])
        parts[name] = tidied(definition + "\n\n" + re.sub(rf"\b{announcement[1]}\b", name, calls))
        if len(re.findall(rf"(?<![.\w]){name}\(", source)) == 1:  # No other part calls it.
            body = body.replace(definition, "")
    setup = body.replace(text_of(last), "".join(textwrap.dedent(text_of(x)) for x in before))
    return {"": tidied(setup), **parts}


def plain(paragraph: str) -> str:
    """Without what leads elsewhere in the book."""
    paragraph = re.sub(r"(?<!\w)\[((?:`[^`]*`|[^][`])*)\]\([^)\s]+\)", r"\1", paragraph)
    return "" if paragraph.startswith(("<", "#", "!", "```")) else paragraph.strip()


def prose_round(chapter: str, program: str) -> dict[str, tuple[str, str, str]]:
    """For each part that the chapter shows: its heading, and the paragraphs before and after."""
    flat = BLOCK.sub(lambda block: f"<{block['verb']} {block['file']} {block['part']}>", chapter)
    paragraphs = [each for each in re.split(r"\n\n+", flat) if "details>" not in each]
    found, heading, before = {}, "", ""
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], ""], strict=True):
        if paragraph.startswith("## "):
            heading, before = paragraph, ""
        elif shown := re.fullmatch(rf"<(?:output|trace) {re.escape(program)} (\w+)>", paragraph):
            after = "" if following.rstrip().endswith((":", "?")) else plain(following)
            found[shown[1]] = heading, before, after
            before = ""
        elif following.startswith(f"<quote docs/book/programs/{program}") or (
            not before and following.startswith(("<output", "<trace"))
        ):
            before = plain(paragraph) or before
    return found


def cells_of(title: str, chapter: str, program: Path) -> list[tuple[str, str]]:
    """The kind and the text of each cell. There are none if the program cannot be a notebook."""
    parts = split(program.read_text())
    if not parts:
        return []
    prose = prose_round(chapter, program.name)
    cells = [("markdown", INTRODUCTION.format(title=title, name=f"{program.stem}.ipynb"))]
    said = {""}
    for name, code in parts.items():
        heading, before, after = prose.get(name, ("", "", ""))
        for kind, text in [("markdown", heading), ("markdown", before), ("code", code)]:
            if text not in said:
                cells.append((kind, text))
        if code and after not in said:
            cells.append(("markdown", after))
        said |= {heading, before, after}
    return cells


def run(cells: list[tuple[str, str]], path: Path, sources: Sources) -> None:
    """Runs the cells in a kernel of Jupyter's, and writes them to `path` with their outputs."""
    # Only the site's build has these.
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, DeadKernelError
    from nbformat import v4, writes

    makers = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    notebook = v4.new_notebook(cells=[makers[kind](text) for kind, text in cells])
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata.kernelspec = kernel

    with tempfile.TemporaryDirectory() as folder:
        # Under our runner, `import torch` works as it does with the alias.
        command = [sys.executable, "-B", "-m", "tensorglass", "-m", "ipykernel_launcher"]
        command += ["-f", "{connection_file}", "--HistoryManager.enabled=False"]
        Path(folder, "python3").mkdir()
        Path(folder, "python3/kernel.json").write_text(json.dumps({**kernel, "argv": command}))
        manager = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[folder]),
            transport="ipc",
            ip=f"{folder}/socket",
        )
        client = NotebookClient(
            notebook, manager, timeout=300, startup_timeout=300, record_timing=False
        )
        try:
            client.execute(cleanup_kc=True, cwd=folder, env=sources.environment())
        except (CellExecutionError, DeadKernelError, TimeoutError) as error:
            raise SiteError(f"{path.name}: {error}") from error
    path.write_text(writes(notebook))
