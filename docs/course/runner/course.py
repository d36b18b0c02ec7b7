"""Starts a step of the course, or checks your work on it. With no step, it takes the next one."""

import argparse
import difflib
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

from course_build import Program
from course_steps import COURSE, ROOT, SOLUTIONS, STEPS, Step, starting_point, with_foundations

MOST_SECONDS = {"check": 30, "training": 900}  # Of the processor's time.


class Work:
    """The reader's folder. Nothing here overwrites a source file in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = folder / "progress.json"
        try:
            self.states = dict(json.loads(self.record.read_text()))
        except FileNotFoundError:
            self.states = {}
        except (ValueError, TypeError):
            sys.exit(f"{self.record} is damaged. Delete it: it only notes which steps have passed.")

    def state(self, step: Step) -> str:
        """One of "passed", "skipped", "started" and ""."""
        state = str(self.states.get(step.name, "started"))
        exists = all((self.folder / file).exists() for file in step.files)
        return state if exists or state == "skipped" else ""

    def note(self, step: Step, state: str) -> None:
        self.states[step.name] = state
        self.folder.mkdir(parents=True, exist_ok=True)
        self.record.write_text(json.dumps(self.states, indent=2) + "\n")

    def start(self, step: Step) -> None:
        self.note(step, "started")
        for file in step.files:
            if not (self.folder / file).exists():
                (self.folder / file).write_text(starting_point(file))
                print(f"Made {shown(self.folder / file)}, which is yours to fill in.")

    def is_yours(self, step: Step) -> bool:
        return self.state(step) in ("started", "passed")

    def files(self, step: Step) -> list[Path]:
        return [(self.folder if self.is_yours(step) else SOLUTIONS) / file for file in step.files]

    def next_step(self) -> Step | None:
        return next((s for s in STEPS.values() if self.state(s) not in ("passed", "skipped")), None)


def shown(path: Path) -> Path:
    return path.relative_to(ROOT) if path.is_relative_to(ROOT) else path


def run(command: list[object], kind: str = "check") -> bool:
    seconds = MOST_SECONDS[kind]
    done = subprocess.run(
        [str(word) for word in command],
        # The checks count leaks themselves, and can say which task made one.
        env={"ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:print_legend=0", **os.environ},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 5)),
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    # The sanitizer warns of the emulation's fibers, and ends a report with a map of its own memory.
    said = done.stderr.partition("Shadow bytes around")[0].splitlines()
    print(*(f"{line}\n" for line in said if "makecontext" not in line), sep="", end="")
    if done.returncode == -signal.SIGXCPU:
        print(f"FAILED\n\n  It was stopped after {seconds} seconds. Does a loop never end?")
    elif "ERROR: AddressSanitizer" in done.stderr:
        print("\nThat was a crash. Look for the first line above that names a file of yours.")
    return done.returncode == 0


def check(step: Step, work: Work, build: Path, data: Path) -> bool:
    steps = with_foundations(step)
    files = [file for each in steps for file in work.files(each)]
    files += dict.fromkeys(ROOT / file for each in steps for file in each.given)
    if ours := [each.name for each in steps if not work.is_yours(each)]:
        print(f"It uses our solution of: {', '.join(ours)}.")
    print()

    if step.name == "generator":
        script = COURSE / "checks/check_generator.py"
        if not run([sys.executable, "-B", script, *work.files(step)]):
            return False
    program = Program(step.name, [*files, COURSE / f"checks/{step.name}.cpp"]).build(build)
    if program is None or not run([program]):
        return False
    if step.name != "train":
        return True

    print("\nNow it compiles all of it with optimisation, and trains.\n")
    files += [COURSE / "tiny/CudaBackend.cpp", COURSE / "tiny/FashionMnist.cpp"]
    program = Program("fashion_mnist", files, is_optimised=True).build(build)
    return program is not None and run([program, data], "training")


def show_steps(work: Work) -> None:
    for step in STEPS.values():
        print(f"{work.state(step):<9}{step.name:<12}{step.title}")


def show_difference(step: Step, work: Work) -> None:
    for file in step.files:
        path = work.folder / file
        yours = path.read_text() if path.exists() else starting_point(file)
        ours = [x for x in (SOLUTIONS / file).read_text().splitlines() if " SOLUTION" not in x]
        print(*difflib.unified_diff(yours.splitlines(), ours, file, "ours", lineterm=""), sep="\n")


def attempt(step: Step, work: Work, options: argparse.Namespace) -> bool:
    print(f"{step.title}. Its text is {shown(COURSE / step.name)}.md.")
    if options.skip:
        work.note(step, "skipped")
        print(f"Later steps will use our solution, until you run ./dev course {step.name} again.")
    else:
        work.start(step)
    if not check(step, work, options.build.resolve(), options.data):
        for below in with_foundations(step)[:-1]:
            if work.state(below) == "started":
                print(f"\nThis builds on your {below.name}, which has not passed its own check.")
        print(f"\nRun ./dev course {step.name} to check again. If you are stuck, --diff shows our")
        print("solution beside yours, and --skip goes on with ours.")
        return False
    if not options.skip:
        work.note(step, "passed")
    following = work.next_step()
    print(f"\nThe step passes. {shown(COURSE / step.name)}.md ends with the same thing in PyTorch.")
    print(f"Next: ./dev course {following.name}" if following else "That was the last step.")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev course", description=__doc__)
    parser.add_argument("step", nargs="?", choices=STEPS, metavar="STEP", help=", ".join(STEPS))
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="show the steps, and how far you are")
    action.add_argument("--diff", action="store_true", help="compare your work with our solution")
    action.add_argument("--skip", action="store_true", help="go on with our solution of this step")
    for name, default, what in [
        ("--work", ROOT / "course", "your files"),
        ("--build", ROOT / "build/course", "what is compiled"),
        ("--data", Path("/usr/share/datasets/fashion-mnist"), "Fashion-MNIST"),
    ]:
        text = f"the folder of {what}; by default {shown(default)}"
        parser.add_argument(name, type=Path, default=default, metavar="FOLDER", help=text)
    options = parser.parse_args()

    work = Work(options.work.resolve())
    step = STEPS[options.step] if options.step else work.next_step()
    if options.list or step is None:
        show_steps(work)
    elif options.diff:
        show_difference(step, work)
    elif not attempt(step, work, options):
        return 1
    return 0


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"course: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
