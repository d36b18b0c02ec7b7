"""`torchrun`: starts a script's ranks on this machine, and stops them all if one fails.

Run it on each machine of a job. In the ranks, `import torch` gives TensorGlass.
"""

import argparse
import os
import sys
from collections.abc import Sequence

import tensorglass
from tensorglass.distributed import traces
from tensorglass.distributed._errors import DistError
from tensorglass.distributed._launcher import agent, meeting, workers
from tensorglass.distributed.elastic.multiprocessing.api import SignalException
from tensorglass.distributed.elastic.multiprocessing.errors import ChildFailedError


def get_args_parser() -> argparse.ArgumentParser:
    """The command line. A variable such as `PET_NNODES` gives an option's default."""
    parser = argparse.ArgumentParser(prog="torchrun", description=__doc__)

    def option(name: str, help: str, default: object, *short: str, kind: type = str) -> None:
        flags = dict.fromkeys([*short, f"--{name}", f"--{name.replace('-', '_')}"])
        preset = os.environ.get(f"PET_{name.replace('-', '_').upper()}")
        if kind is bool:
            is_on = preset not in (None, "", "0")
            parser.add_argument(*flags, action="store_true", default=is_on, help=help)
        else:
            parser.add_argument(*flags, type=kind, default=preset or default, help=help)

    option("nproc-per-node", "ranks on this machine: a number, cpu, gpu or auto", "1")
    option("nnodes", "machines in the job", "1")
    option("standalone", "meet on a free port of this machine", False, kind=bool)
    option("node-rank", "this machine's number", 0, kind=int)
    option("master-addr", "the address of machine 0", "127.0.0.1")
    option("master-port", "the port there; 29500, or for one machine a free one", None, kind=int)
    option("rdzv-endpoint", "HOST:PORT, in place of those two", "")
    option("rdzv-backend", "static, or c10d to number the machines as they come", "static")
    option("rdzv-id", "the job's name, which all its machines must give", "none")
    option("rdzv-conf", "join_timeout=SECONDS and is_host=0|1, with commas between", "")
    option("max-restarts", "how often to start all ranks again after a failure", 0, kind=int)
    option("monitor-interval", "seconds between looks at the ranks", 0.1, kind=float)
    option("shutdown-timeout", "seconds between SIGTERM and SIGKILL", 10.0, kind=float)
    option("role", "a name for the ranks, in ROLE_NAME and before tee'd lines", "default")
    option("log-dir", "where redirected output goes; by default a new temporary folder", None)
    option("redirects", "send to files: 1 stdout, 2 stderr, 3 both, or as in 0:1,1:3", "0", "-r")
    option("tee", "the same, and show it too", "0", "-t")
    option("trace", "write one trace of all the ranks to this .html or .json file", None)
    option("trace-steps", "the steps that it keeps, such as 3-5 or last", None)
    option("module", "the script is a module's name", False, "-m", kind=bool)
    option("no-python", "the script is a program of any kind", False, kind=bool)
    parser.add_argument("training_script", help="what each rank runs")
    parser.add_argument("training_script_args", nargs=argparse.REMAINDER, help="its arguments")
    return parser


def _count_of(text: str) -> int:
    if text in ("gpu", "auto") and (gpus := tensorglass.cuda.device_count()):
        return int(gpus)
    if text in ("cpu", "auto"):
        return len(os.sched_getaffinity(0))
    if not text.isdigit() or int(text) == 0:
        reason = "there is no GPU" if text == "gpu" else "give a number from 1, cpu, gpu or auto"
        raise ValueError(f"--nproc-per-node cannot be {text}: {reason}")
    return int(text)


def _command_of(args: argparse.Namespace, trace: str | None) -> list[str]:
    if args.no_python:
        if args.module or trace:
            raise ValueError("--no-python goes with neither --module nor --trace")
        return [args.training_script]
    if not args.module and not os.path.isfile(args.training_script):
        raise ValueError(f"there is no file {args.training_script}")
    runner = [sys.executable, "-u", "-m", "tensorglass.distributed._launcher.rank"]
    runner += [f"--trace={trace}"] if trace else []
    runner += [f"--trace-steps={args.trace_steps}"] if args.trace_steps else []
    return [*runner, *(["-m"] if args.module else []), args.training_script]


def run(args: argparse.Namespace, *, _passes_local_rank: bool = False) -> None:
    """Runs the job that parsed arguments describe. Raises ChildFailedError if a rank fails."""
    with traces._gathering(args.trace, is_whole_job=str(args.nnodes) in ("1", "1:1")) as trace:
        _run(args, trace, _passes_local_rank)


def _run(args: argparse.Namespace, trace: str | None, passes_local_rank: bool) -> None:
    count = _count_of(str(args.nproc_per_node))
    if min(args.max_restarts, args.shutdown_timeout) < 0 or not args.monitor_interval > 0:
        raise ValueError("restarts and timeouts cannot be negative, nor the interval zero")
    program = workers.Program(
        command=_command_of(args, trace),
        arguments=list(args.training_script_args),
        passes_local_rank=passes_local_rank,
        role=args.role,
        log_dir=args.log_dir,
        redirects=workers.streams_of(str(args.redirects), count),
        tee=workers.streams_of(str(args.tee), count),
    )
    place = meeting.meet(args, count)
    agent.supervise(place, program, args.max_restarts, args.monitor_interval, args.shutdown_timeout)


def _run_or_exit(args: argparse.Namespace, passes_local_rank: bool) -> None:
    try:
        run(args, _passes_local_rank=passes_local_rank)
    except SignalException as stopped:
        print(f"torchrun: {stopped}", file=sys.stderr)
        sys.exit(128 + stopped.sigval)
    except KeyboardInterrupt:
        sys.exit(130)
    except (ChildFailedError, DistError, ValueError, OSError) as error:
        sys.exit(f"torchrun: {error}")


def main(args: Sequence[str] | None = None) -> None:
    """Reads the command line, and exits with an error unless every rank succeeds."""
    _run_or_exit(get_args_parser().parse_args(args), passes_local_rank=False)


if __name__ == "__main__":
    main()
