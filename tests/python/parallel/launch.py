"""launch.py FILE FUNCTION RANKS ARGUMENTS calls the function in that many processes."""

import ast
import datetime
import os
import runpy
import sys
import tempfile
import traceback
import warnings

import tensorglass as torch
import tensorglass.distributed as dist


def main(file, name, count, arguments):
    warnings.filterwarnings("ignore", "Unknown pytest.mark")
    function = runpy.run_path(file)[name]
    with tempfile.TemporaryDirectory() as folder:
        children = []
        for rank in range(int(count)):
            if child := os.fork():
                children.append(child)
                continue
            status = 1
            try:
                torch.set_num_threads(1)
                torch.manual_seed(0)
                patience = datetime.timedelta(minutes=4)
                dist.init_process_group(
                    "gloo", f"file://{folder}/store", patience, int(count), rank
                )
                function(**ast.literal_eval(arguments))
                dist.barrier()
                status = 0
            except BaseException:
                print(f"rank {rank}: {traceback.format_exc()}")
            sys.stdout.flush()
            os._exit(status)
        codes = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
    return f"the ranks ended with {codes}" if any(codes) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
