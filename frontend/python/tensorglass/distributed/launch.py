"""The older launcher: `torchrun`, which also gives the script the argument `--local-rank=N`."""

from collections.abc import Sequence

from tensorglass.distributed import run


def main(args: Sequence[str] | None = None) -> None:
    """Reads the command line, and exits with an error unless every rank succeeds."""
    parser = run.get_args_parser()
    parser.add_argument("--use-env", "--use_env", action="store_true", help="set only LOCAL_RANK")
    parsed = parser.parse_args(args)
    run._run_or_exit(parsed, passes_local_rank=not parsed.use_env)


if __name__ == "__main__":
    main()
