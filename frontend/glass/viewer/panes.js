// The four panes, each with tabs for its panels. Only the panels in front are drawn.
"use strict";

const panes = { calls: [], words: [], upper: [], lower: [] };

/**
 * `draw(body, tools)` fills the panel and the space beside its tabs. A panel whose `isWanted()` is
 * false for this trace gets no tab.
 */
function definePanel(pane, name, panel) {
  panes[pane].push(Object.assign(panel, { pane, name }));
}

function buildPanes() {
  for (const [name, defined] of Object.entries(panes)) {
    const element = byId(`pane-${name}`);
    const panels = defined.filter((panel) => panel.isWanted?.() ?? true);
    for (const panel of panels) {
      panel.tab = html("button", { role: "tab", onclick: () => showPanel(panel.name) }, panel.name);
      panel.body = html("div.body", { role: "tabpanel", "aria-label": panel.name });
    }
    const tools = html("span.tools");
    const enlarge = html("button.enlarge", {
      title: "Enlarge or restore",
      "aria-label": "Enlarge",
    });
    enlarge.onclick = () => {
      element.classList.toggle("enlarged");
      redraw();
    };
    const tabs = html(
      "span.tabs",
      { role: "tablist" },
      panels.map(({ tab }) => tab),
    );
    setChildren(
      element,
      html("div.bar", tabs, tools, enlarge),
      panels.map(({ body }) => body),
    );
    panes[name] = { panels, tools };
    choosePanel(panels[0].name, panels);
  }
}

const allPanels = () => Object.values(panes).flatMap((pane) => pane.panels);

function choosePanel(name, among = allPanels()) {
  const chosen = among.find((panel) => panel.name === name);
  const pane = panes[chosen.pane];
  pane.current = chosen;
  for (const panel of pane.panels) {
    panel.tab.setAttribute("aria-selected", panel === chosen);
    panel.body.hidden = panel !== chosen;
  }
}

function showPanel(name) {
  choosePanel(name);
  redraw();
}

function redraw() {
  tour.draw();
  timeline.draw();
  for (const { current, tools } of Object.values(panes)) {
    tools.replaceChildren();
    current.draw(current.body, tools);
  }
}
