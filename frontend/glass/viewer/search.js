// Finds events by their name, by the user's line, or by a tensor that they involve.
"use strict";

const MOST_MATCHES = 40;

function findEvents(query) {
  const words = query.toLowerCase();
  const has = (text) => text !== undefined && text.toLowerCase().includes(words);
  const found = new Set();
  for (const tensor of objects.tensors.values()) {
    if (words !== `t${tensor.id}` && words !== `s${tensor.storage?.id}` && !has(tensor.label))
      continue;
    for (const { event } of tensor.sightings) found.add(event);
  }
  // A name occurs thousands of times, so each is judged once.
  const verdicts = new Map();
  const matches = (event) =>
    entryOf(
      entryOf(verdicts, event.kind, () => new Map()),
      event.name,
      () => {
        return has(event.name) || has(event.kind) || (event.kind === "copy" && has("hidden copy"));
      },
    );
  const sites = new Set(trace.about.sites?.filter((site) => has(site.text) || has(siteText(site))));
  const startsLine = ({ id, parent }) =>
    parent?.kind === "line" && parent.id === id && sites.has(parent.site);
  const hits = [];
  for (const event of trace.events) {
    if (startsLine(event)) hits.push(event.parent);
    if (matches(event) || found.has(event)) hits.push(event);
  }
  return hits;
}

const search = {
  hits: [],
  chosen: -1,

  build() {
    this.input = byId("search").querySelector("input");
    this.input.oninput = () => {
      const query = this.input.value.trim();
      [this.hits, this.chosen] = [query ? findEvents(query) : [], -1];
      this.draw();
    };
    this.input.onfocus = () => this.draw();
    this.input.onblur = () => (byId("matches").hidden = true);
    this.input.onkeydown = (press) => {
      const step = { Enter: press.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[press.key];
      if (press.key === "Escape") this.input.blur();
      else if (step) this.go(Math.max(this.chosen, step < 0 ? 0 : -1) + step);
      else return;
      press.preventDefault();
    };
  },

  go(number) {
    if (!this.hits.length) return;
    this.chosen = (number + this.hits.length) % this.hits.length;
    select(this.hits[this.chosen]);
    this.draw();
  },

  draw() {
    const first = Math.max(0, this.chosen - 5);
    const row = (event, i) => {
      const [title, remark] = rowWords(event);
      const onpointerdown = () => this.go(first + i);
      const look = {
        style: `--colour: var(--${colourOf(event)})`,
        "aria-selected": String(first + i === this.chosen),
      };
      return html(
        "div.row",
        look,
        { onpointerdown },
        html("span.words", html("b", title), " ", remark),
      );
    };
    const total = counted(this.hits.length, "match", "matches");
    const summary = this.chosen >= 0 ? `${grouped(this.chosen + 1)} of ${total}` : total;
    const list = byId("matches");
    list.hidden = !this.input.value.trim();
    setChildren(
      list,
      html("p.faint", summary, this.hits.length > 0 && ". Enter goes to the next."),
      this.hits.slice(first, first + MOST_MATCHES).map(row),
    );
  },
};
