"""The programs of the chapter "Stream and Event"."""

import time

import torch  # type: ignore[import-not-found, unused-ignore]

# [two]
main = torch.sim.current_stream()
side = torch.Stream("sim")
# [two]


def timing() -> None:
    # [timing]
    start = time.perf_counter()
    torch.sim.sleep(500)  # Stands for a kernel that takes half a second.
    total = torch.ones(4, device="sim").sum()
    print("the calls took that long:", time.perf_counter() - start >= 0.5)
    print("the result is", total.item())
    print("and now:", time.perf_counter() - start >= 0.5)
    # [timing]


def late() -> None:
    # [late]
    row = torch.ones(3, device="sim")[torch.tensor([7], device="sim")]
    print("the call returned, with sizes", list(row.shape))
    try:
        row.item()
    except IndexError as error:
        print("error:", error)
    # [late]


def stale() -> None:
    # [stale]
    x = torch.zeros(3, device="sim")
    torch.sim.synchronize()
    torch.sim.sleep(300)
    x += 1
    with side:
        print("without a wait:", x.tolist())
        side.wait_stream(main)
        print("with one:      ", x.tolist())
    # [stale]


def checked() -> None:
    # [checked]
    torch.sim.check_streams(True)  # Or set TENSORGLASS_CHECK_STREAMS=1.
    x = torch.ones(3, device="sim").exp()
    try:
        with side:
            x.sum()
    except RuntimeError as error:
        print(str(error).replace(". ", ".\n").replace(", and ", ",\nand "))
    # [checked]


def backward() -> None:
    # [backward]
    x = torch.ones(3, device="sim", requires_grad=True)
    side.wait_stream(main)
    with side:
        y = x.sin()
    main.wait_stream(side)
    z = y.exp()

    y.register_hook(lambda _: print("SinBackward0 on", torch.sim.current_stream().stream_id))
    z.register_hook(lambda _: print("ExpBackward0 on", torch.sim.current_stream().stream_id))
    z.sum().backward()
    # [backward]


def early() -> None:
    try:
        # [early]
        x = torch.zeros(3, device="sim")
        ready = main.record_event()
        x += 1
        side.wait_event(ready)
        with side:
            x.sum()
        # [early]
    except RuntimeError as error:
        print(str(error).partition(", with")[0].replace(", and ", ",\nand "))


def measured() -> None:
    # [measured]
    start, end = (torch.sim.Event(enable_timing=True) for _ in range(2))
    start.record()
    torch.sim.sleep(100)
    end.record()
    end.synchronize()
    print(start.elapsed_time(end) >= 100)
    # [measured]


for part in (timing, late, stale, checked, backward, early, measured):
    print("==", part.__name__)
    part()
    torch.sim.synchronize()
