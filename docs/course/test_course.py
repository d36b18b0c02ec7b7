"""Takes the course as a reader does, through its command."""

import subprocess
import sys
from pathlib import Path

import pytest

COURSE = Path(__file__).resolve().parent
sys.path.insert(0, str(COURSE / "runner"))
from course_steps import SOLUTIONS, STEPS  # noqa: E402

# A step, a piece of its solution, a reader's mistake there, and a part of what they are then told.
MISTAKES = [
    ("views", "self.offset() + start", "start", "the old offset, plus start times the stride"),
    ("loop", "left == 1 ? right : left", "std::max(left, right)", "not `the larger`"),
    ("dispatcher", "keys & (bit(key) - 1)", "keys & ~bit(key)", "all that are above it"),
    ("generator", "return native::{schema", "return {schema", "call the stub for ever"),
    ("graph", "tensor_ = detach(tensor)", "tensor_ = tensor", "a cycle"),
    ("engine", "add_to(node.grad, grad)", "node.grad = grad", "zero_grad()"),
    ("allocator", " || each->second.bytes < best->second.bytes", "", "That is the first fit"),
    ("reduction", "__syncthreads();  // Every warp has read", "//", "another barrier"),
    ("matmul", "__syncthreads();  // Nobody still", "//", "a second barrier"),
    ("matmul", "row < m && start + x < k ?", "start + x < k ?", "fall past the edge"),
    ("fusion", "wanted(program.outputs.begin(), program.outputs.end())", "wanted", "An output"),
    ("train", "sub(scores, amax(scores, 1))", "scores", "too large for a float"),
    ("pointer", "std::exchange(other.object_, nullptr)", "other.object_", "will still run"),
]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return tmp_path_factory.mktemp("with a space")


@pytest.fixture
def work(tmp_path):
    return tmp_path / "my work"


@pytest.fixture
def course(build, work):
    def run(*arguments, status):
        command = [sys.executable, "-B", COURSE / "runner/course.py", *arguments]
        command += ["--work", work, "--build", build]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == status, done.stdout
        return done.stdout

    return run


def solve(work, step, piece="", mistake=""):
    work.mkdir(exist_ok=True)
    texts = {file: (SOLUTIONS / file).read_text() for file in STEPS[step].files}
    assert not piece or sum(text.count(piece) for text in texts.values()) == 1
    for file, text in texts.items():
        (work / file).write_text(text.replace(piece, mistake))


@pytest.mark.parametrize("step", STEPS)
def test_starting_point_compiles_and_fails_and_solution_passes(course, work, step):
    said = course(step, status=1)
    assert "Task 1, " in said and "not written yet" in said and f" at {work}/" in said
    assert ": ok" not in said and "warning" not in said
    assert all("SOLUTION" not in (work / file).read_text() for file in STEPS[step].files)

    said = course(step, "--skip", status=0)
    assert ": ok" in said and "warning" not in said
    assert ("It now gets 8" in said) == (step == "train")


@pytest.mark.parametrize(("step", "piece", "mistake", "hint"), MISTAKES)
def test_mistake_gets_its_hint(course, work, step, piece, mistake, hint):
    solve(work, step, piece, mistake)
    assert hint in course(step, status=1)


def test_reader_moves_on_skips_and_returns_without_losing_work(course, work):
    solve(work, "pointer")
    assert "Next: ./dev course views" in course(status=0)
    assert "views.md" in course(status=1)
    mine = (work / "Views.cpp").read_text() + "// Mine.\n"
    (work / "Views.cpp").write_text(mine)
    assert "-// Mine." in course("views", "--diff", status=0)

    course("views", "--skip", status=0)
    states = [line.split()[:2] for line in course("--list", status=0).splitlines()]
    assert states[:2] == [["passed", "pointer"], ["skipped", "views"]]
    assert "not written yet" in course("views", status=1)
    assert (work / "Views.cpp").read_text() == mine


def test_crash_names_the_readers_line_and_the_step_that_it_is_in(course, work):
    solve(work, "pointer", "allocate(size * sizeof(float))", "allocate(size)")
    said = course("views", "--skip", status=1)
    assert "heap-buffer-overflow" in said and f"{work}/Storage.cpp:" in said
    assert "your pointer, which has not passed" in said


def test_unknown_step_lists_the_steps(course, work):
    assert "dispatcher" in course("dispatch", status=2)
    assert not work.exists()
