"""Times the viewer in headless Chromium, on a trace of 200,000 events.

python tests/bench/viewer_open.py [PAGE.html]

With no page, it records one of a small network's training. trace_steps.py writes one of GPT-2.
It needs Chromium and Playwright.
"""

import argparse
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

EVENTS = 200_000

# Each is timed until the browser has laid the page out again. `i` counts the repeats.
JUMP = "select(trace.events[(i * 7919) % trace.events.length])"
ACTIONS = {
    "step": "step(1)",
    "next row": "stepRows(1)",
    "jump, with Objects and Graph": JUMP,
    "jump, with Elements and Memory": f"choosePanel('Elements'); choosePanel('Memory'); {JUMP}",
    "jump, with Modules": f"choosePanel('Modules'); {JUMP}",
    "jump, with Roofline": f"choosePanel('Roofline'); {JUMP}",
    "zoom": "timeline.toggleZoom()",
    "search": "search.input.value = i % 2 ? 'addmm' : 'a'; search.input.oninput()",
}


def record(path: Path) -> None:
    """Trains until the trace is full."""
    import tensorglass as torch

    nn = torch.nn
    model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    inputs, targets = torch.randn(32, 64), torch.randint(64, (32,))
    with torch.trace(path, most_events=EVENTS):
        for _ in range(EVENTS // 300):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(inputs), targets).backward()
            optimizer.step()


def time_to_open(page: Page, path: Path) -> float:
    """Milliseconds from the start of loading until the finished page has been painted."""
    page.set_default_timeout(300_000)
    page.goto(path.resolve().as_uri())
    page.wait_for_selector("body[data-ready]")
    painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
    return float(page.evaluate(f"{painted}.then(() => performance.now())"))


def processor_time(page: Page) -> float:
    """Milliseconds that the page's process has computed, which a busy machine changes little."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    metrics = session.send("Performance.getMetrics")["metrics"]
    return float(next(it["value"] for it in metrics if it["name"] == "ProcessTime")) * 1e3


def time_action(page: Page, action: str) -> list[float]:
    """Milliseconds for each of some repeats."""
    body = f"const start = performance.now(); {action}; document.body.offsetHeight"
    timer = f"(i) => {{ {body}; return performance.now() - start; }}"
    return [page.evaluate(timer, i) for i in range(1, 21)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, nargs="?")
    path = parser.parse_args().page
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        if path is None:
            record(path := Path(folder) / "training.html")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        openings, computing = [], []
        for last in (False, False, True):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            openings.append(time_to_open(page, path))
            computing.append(processor_time(page))
            if not last:
                page.close()
        events = page.evaluate("trace.events.length")
        print(f"{events:,} events in {path.stat().st_size / 2**20:.1f} MiB")
        print(f"{'milliseconds':32}{'median':>8}{'worst':>8}")
        times = {"open": openings, "open, in processor time": computing}
        panels = set(page.evaluate("allPanels().map(({ name }) => name)"))
        for name, action in ACTIONS.items():
            if panels.issuperset(re.findall(r"choosePanel\('(\w+)'", action)):
                times[name] = time_action(page, action)
        for name, samples in times.items():
            print(f"{name:32}{statistics.median(samples):8.0f}{max(samples):8.0f}")


if __name__ == "__main__":
    main()
