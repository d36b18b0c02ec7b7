// The chosen event: the user's line, what it means, and the source that produced it.
"use strict";

function breadcrumbs(event) {
  const path = [];
  for (let { parent } = event; parent; parent = parent.parent) {
    const isOuterModule =
      parent.kind === "module" && [event, ...path].some(({ kind }) => kind === "module");
    if (parent.kind !== "line" && parent.kind !== "key" && !isOuterModule) path.unshift(parent);
  }
  return html(
    "nav",
    path
      .slice(-4)
      .map((step) => [
        eventLink(
          step,
          step.kind === "module" ? pathEnd(step.name, 28) : clipped(rowWords(step)[0], 28),
        ),
        " › ",
      ]),
  );
}

function usersLine({ site }, before = "") {
  if (!site) return null;
  const place = [site.file && siteText(site), site.function && `in ${site.function}`].filter(
    Boolean,
  );
  const caption = html("figcaption", { title: site.file }, before, place.join(" "));
  return html("figure.yours", caption, site.text && html("div.mono", site.text.trim()));
}

/** In backward, the line that a reader wants is the one whose call recorded the node. */
function forwardLine(event) {
  const run = event.enclosing("node_run");
  const recorded = run && objects.node(run.args.node).event;
  return recorded && recorded.site !== event.site && usersLine(recorded, "for ");
}

definePanel("words", "This step", {
  preferredExcerpt: undefined,

  sourceSection(event) {
    const excerpts = excerptsFor(event);
    if (!excerpts.length) return [];
    const [title, place] = excerpts.find(([name]) => name === this.preferredExcerpt) ?? excerpts[0];
    const choose = (name) => {
      this.preferredExcerpt = name;
      redraw();
    };
    const choices =
      excerpts.length > 1 &&
      chooser(
        excerpts.map(([name]) => name),
        title,
        choose,
      );
    return section(["Our source", choices], excerpt(place));
  },

  draw(body) {
    const { event } = cursor;
    if (event.kind !== this.drawn?.kind) this.preferredExcerpt = undefined;
    if (event !== this.drawn) body.scrollTop = 0;
    this.drawn = event;
    const chapter = library.files && chapterFor(event);
    const description = library.files && event.kind === "op" && descriptionOf(event);
    const colour = { style: `--colour: var(--${colourOf(event)})` };
    setChildren(
      body,
      usersLine(event),
      forwardLine(event),
      breadcrumbs(event),
      html(
        "h2",
        html(
          "span.badge",
          colour,
          event.kind === "line" ? "your code" : event.layer === "module" ? event.kind : event.layer,
        ),
        html("span.title", /^(line|module)$/.test(event.kind) ? event.name : rowWords(event)[0]),
        event.dur > 0 &&
          html("small", timeText(event.dur), event.args.unfinished && ", unfinished"),
      ),
      description && html("p.description", description),
      html("p.sentence", sentenceFor(event)),
      /^(op|kernel)$/.test(event.kind) && costSentence(primitiveAround(event)),
      chapter && html("p.chapter", "Read the chapter: ", chapterLink(chapter)),
      detailsFor(event),
      library.files && this.sourceSection(event),
    );
  },
});
