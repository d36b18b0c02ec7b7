// The notes that the program left with `note`, as a tour through its trace.
"use strict";

const tour = {
  at: -1, // The stop whose note is shown.

  go(at) {
    const stop = trace.ofKind("note")[at];
    if (stop) select(stop);
  },

  /** A note that has been chosen, by any means, brings its tensor and its panel forward. */
  arriveAt(stop) {
    this.at = trace.ofKind("note").indexOf(stop);
    const { target, panel = "" } = stop.args;
    if (target) cursor.tensor ??= objects.tensor(target.tensor);
    const named = allPanels().find(({ name }) => name.toLowerCase() === panel.toLowerCase());
    if (named) choosePanel(named.name);
  },

  draw() {
    const stops = trace.ofKind("note");
    byId("tour").hidden = !stops.length;
    if (!stops.length || this.at === this.drawn) return;
    const at = (this.drawn = this.at);
    const button = (look, to, text) =>
      html(look, { onclick: () => this.go(to), disabled: !stops[to] && "" }, text);
    const words =
      stops[at]?.name ?? `This trace comes with a tour of ${counted(stops.length, "stop")}.`;
    setChildren(
      byId("tour"),
      html("p", words),
      at >= 0 && [
        link(`${at + 1} of ${stops.length}`, () => this.go(at)),
        button("button", at - 1, "‹ Back"),
      ],
      button("button.primary", at + 1, at < 0 ? "Start the tour" : "Next ›"),
    );
  },
};
