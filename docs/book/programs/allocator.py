"""The programs of the chapter "The caching allocator"."""

import torch  # type: ignore[import-not-found, unused-ignore]

MIB = 2**20
side = torch.Stream("sim")
main = torch.sim.current_stream()


def mebibytes(count: int) -> torch.Tensor:
    return torch.empty(count * MIB, dtype=torch.uint8, device="sim")


def show(label: str) -> None:
    """Prints the totals, and each segment's blocks in MiB. Free ones are in brackets."""
    sizes = {"inactive": "({:g})", "active_allocated": "{:g}", "active_pending_free": "{:g}?"}
    segments = (
        " ".join(sizes[block["state"]].format(block["size"] / MIB) for block in segment["blocks"])
        for segment in torch.sim.memory_snapshot()
    )
    allocated, reserved = torch.sim.memory_allocated() // MIB, torch.sim.memory_reserved() // MIB
    print(f"{label:<14} allocated {allocated:<3} reserved {reserved:<3}", " | ".join(segments))


def cached() -> None:
    # [cached]
    x = mebibytes(100)
    show("x is made")
    del x
    show("del x")
    torch.sim.empty_cache()
    show("empty_cache()")
    # [cached]


def blocks() -> None:
    # [blocks]
    a, b, c = mebibytes(6), mebibytes(6), mebibytes(6)
    show("a, b and c")
    del a, c
    show("del a, c")
    del b
    show("del b")
    # [blocks]


def fragments() -> None:
    # [fragments]
    torch.sim.set_per_process_memory_fraction(64 * MIB / torch.sim.mem_get_info()[1])
    mebibytes(60)  # Freed at once, and cached.
    kept = mebibytes(2)
    show("kept")
    try:
        mebibytes(60)
    except torch.OutOfMemoryError as error:
        print(str(error).replace(". ", ".\n"))
    # [fragments]
    del kept
    torch.sim.set_per_process_memory_fraction(1.0)


def emptied_first() -> None:
    torch.sim.set_per_process_memory_fraction(64 * MIB / torch.sim.mem_get_info()[1])
    # [emptied_first]
    for empties in (False, True):
        mebibytes(60)  # Freed at once, and cached.
        if empties:
            torch.sim.empty_cache()
        kept = mebibytes(12)
        show("emptied" if empties else "not emptied")
        try:
            mebibytes(50)
            print("  50 MiB more fit")
        except torch.OutOfMemoryError:
            print("  50 MiB more do not fit")
        del kept
    # [emptied_first]
    torch.sim.set_per_process_memory_fraction(1.0)


# [reuse]
def total_on_side(*, records: bool) -> float:
    x = torch.ones(1000, device="sim")
    side.wait_stream(main)
    with side:
        torch.sim.sleep(300)
        total = x.sum()
    if records:
        x.record_stream(side)
    del x
    torch.zeros(1000, device="sim")  # Has nothing to do with x, or so it seems.
    with side:
        return float(total)


def reuse() -> None:
    print("without record_stream:", total_on_side(records=False))
    print("with it:              ", total_on_side(records=True))
    # [reuse]


def caught() -> None:
    torch.sim.check_streams(True)
    try:
        total_on_side(records=False)
    except RuntimeError as error:
        print(str(error).replace(". ", ".\n").replace(", and ", ",\nand "))
    torch.sim.check_streams(False)


def tiny() -> None:
    # [tiny]
    losses = [torch.zeros((), device="sim") for _ in range(1000)]
    print(len(losses), torch.sim.memory_allocated(), torch.sim.memory_reserved())
    # [tiny]


def two_streams() -> None:
    # [two_streams]
    mebibytes(100)
    with side:
        mebibytes(100)
    show("afterwards")
    # [two_streams]


for part in (cached, blocks, fragments, emptied_first, reuse, caught, tiny, two_streams):
    print("==", part.__name__)
    part()
    torch.sim.synchronize()
    torch.sim.empty_cache()
