"""What the viewer's tests share."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

# Draws every panel at some events of each kind, and returns any text that shows a missing value.
VISIT_EVERYTHING = """() => {
  const panels = allPanels();
  const some = (events) => [events[0], events[events.length >> 1], events.at(-1)];
  const flaws = [];
  const strings = (it) => (it?.trim ? it.trim() : Object.values(it ?? {}).flatMap(strings));
  const aboutNans = strings(trace.answers).filter((it) => it.includes("NaN"));
  const prose = largestFirst(aboutNans, (it) => it.length);
  for (const event of new Set([...trace.byKind.values(), trace.roots].flatMap(some))) {
    select(event);
    for (const panel of panels) {
      choosePanel(panel.name);
      panel.draw(panel.body, html("span"));
      const words = panel.body.cloneNode(true);
      words.querySelector(".listing")?.remove();
      if (panel.name === "Answers") words.querySelector(".chooser")?.remove();
      const text = prose.reduce((rest, it) => rest.replaceAll(it, ""), words.textContent);
      const flaw = text.match(/.{0,40}(NaN|\\[object|null|(?<!an )undefined).{0,40}/);
      if (flaw) flaws.push(`${event.kind} in ${panel.name}: ${flaw[0]}`);
    }
  }
  return flaws;
}"""


def page_from_json(text, folder):
    (folder / "it.json").write_text(text)
    command = [sys.executable, ROOT / "tools/viewer_page.py", "it.html", "--trace", "it.json"]
    subprocess.check_call(command, cwd=folder)
    return folder / "it.html"


def panel(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    return page.get_by_role("tabpanel", name=name, exact=True)


def chosen(page):
    return page.locator(".tree [aria-selected=true]")
