"""The page in Firefox. The other tests run in Chromium."""

import shutil

import firefox
import pytest
import tensorglass as torch
from viewer_pages import VISIT_EVERYTHING
from viewer_runs import GPT, lesson, train

PICTURE = """async () => {
  showPanel("Graph");
  const { body } = panes.lower.current;
  const picture = await createImageBitmap(await paintedPng(body));
  const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  pen.drawImage(picture, 0, 0);
  return new Set(new Uint32Array(pen.getImageData(0, 0, 900, 400).data.buffer)).size;
}"""


def test_firefox_follows_a_link_draws_every_panel_and_makes_a_picture(tmp_path):
    program = shutil.which("firefox-esr")
    if program is None:
        pytest.skip("Firefox is not installed")
    model = GPT(layers=1)
    with torch.trace(tmp_path / "run.html", values=True):
        train(model, 1)
        lesson()
    (tmp_path / "profile").mkdir()
    with firefox.running(program, tmp_path / "profile") as browser:
        browser.open((tmp_path / "run.html").as_uri() + "#node_run=MmBackward0&n=-1")
        formulas = "[...document.querySelectorAll('.mathematics math')]"
        texts = browser.evaluate(f"() => {formulas}.map((it) => it.textContent)")
        assert texts == ["Y=AB", "∂L∂B=ATG"]
        assert browser.evaluate(PICTURE) > 20  # Colours.
        assert browser.evaluate(VISIT_EVERYTHING) == []
