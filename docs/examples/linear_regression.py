"""Fits a line by gradient descent, written out by hand, and plots how it got there."""

import argparse
from pathlib import Path

import tensorglass as torch

STEPS = 60
RATE = 0.1


def fit(x: torch.Tensor, y: torch.Tensor) -> list[tuple[float, float, float]]:
    """The slope, the intercept and the loss before each step."""
    slope = torch.zeros((), requires_grad=True)
    intercept = torch.zeros((), requires_grad=True)
    history = []
    for _ in range(STEPS):
        loss = ((slope * x + intercept - y) ** 2).mean()  # Autograd records these operators,
        loss.backward()  # and walks back through them to fill each `grad`.
        history.append((slope.item(), intercept.item(), loss.item()))
        with torch.no_grad():  # The update is not part of the function, so it is not recorded.
            for parameter in (slope, intercept):
                assert parameter.grad is not None
                parameter -= RATE * parameter.grad
                parameter.grad = None  # Otherwise the next gradient would be added to this one.
    return history


def plot(x: torch.Tensor, y: torch.Tensor, history: list[tuple[float, float, float]]) -> str:
    """An SVG picture: the points with the line at every third step, and the loss beside them."""

    def place(x: float, y: float) -> str:
        return f"{170 + 140 * x:.1f},{190 - 32 * y:.1f}"

    dots = "".join(f"M{place(*point)}h0" for point in zip(x.tolist(), y.tolist(), strict=True))
    lines = [f"M{place(-1, b - a)}L{place(1, b + a)}" for a, b, _ in history]
    losses = [loss for _, _, loss in history]
    curve = " ".join(
        f"{380 + 280 * step / STEPS:.1f},{260 - 220 * loss / max(losses):.1f}"
        for step, loss in enumerate(losses)
    )
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 690 300" fill="none">
<rect width="690" height="300" fill="white"/>
<path d="M30,40V260H310M380,40V260H660" stroke="#888"/>
<path d="{"".join(lines[::3])}" stroke="#e8590c" opacity="0.3"/>
<path d="{dots}" stroke="#1c7ed6" stroke-width="5" stroke-linecap="round"/>
<path d="{lines[-1]}" stroke="#e8590c" stroke-width="2.5"/>
<polyline points="{curve}" stroke="#e8590c" stroke-width="2"/>
<g fill="#333" font-family="sans-serif" font-size="13">
<text x="30" y="25">The data, and the line at every third step</text>
<text x="30" y="280">x from -1 to 1</text>
<text x="380" y="25">The loss, from {losses[0]:.2f} to {losses[-1]:.2f}</text>
<text x="380" y="280">steps from 0 to {STEPS}</text>
</g>
</svg>
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", nargs="?", type=Path, default=Path("linear_regression.svg"))
    path = parser.parse_args().plot

    torch.manual_seed(0)
    x = torch.rand(80) * 2 - 1
    y = 2 * x + 1 + 0.3 * torch.randn(80)
    history = fit(x, y)
    slope, intercept, loss = history[-1]
    print(f"y = {slope:.2f} x + {intercept:.2f}, with a loss of {loss:.3f}; the truth is 2 x + 1")
    path.write_text(plot(x, y, history))
    print(f"The plot is in {path}")


if __name__ == "__main__":
    main()
