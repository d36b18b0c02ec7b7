// The call tree, from the user's line down to the kernel. Only the rows in sight exist as elements.
"use strict";

const ROW_HEIGHT = 22;

const tree = {
  rows: undefined, // The events that the open branches show, or undefined if that has changed.
  depths: [],
  mustScroll: false,

  flatten() {
    if (this.rows && this.detail === cursor.detail) return;
    [this.rows, this.depths, this.detail] = [[], [], cursor.detail];
    const add = (events, depth) => {
      for (const event of events) {
        if (isShown(event)) {
          this.rows.push(event);
          this.depths.push(depth);
          if (event.isOpen && event.children) add(event.children, depth + 1);
        } else if (event.children) {
          add(event.children, depth);
        }
      }
    };
    add(trace.roots, 0);
  },

  setOpen(event, isOpen) {
    if (event.isOpen !== isOpen) this.rows = undefined;
    event.isOpen = isOpen;
  },

  toggle(event) {
    this.setOpen(event, !event.isOpen);
    let inside = cursor.event;
    while (inside && inside !== event) inside = inside.parent;
    if (inside) select(event);
    else redraw();
  },

  /** The row that is `distance` below the chosen one. */
  rowAfter(distance) {
    this.flatten();
    return this.rows[clamp(this.rows.indexOf(cursor.event) + distance, 0, this.rows.length - 1)];
  },
};

const hasRows = (event) => event.children?.some((child) => isShown(child) || hasRows(child));

function revealInTree(event) {
  for (let { parent } = event; parent; parent = parent.parent) tree.setOpen(parent, true);
  tree.mustScroll = true;
}

function setDetail(detail) {
  cursor.detail = detail;
  let { event } = cursor;
  while (event && !isShown(event)) event = event.parent;
  cursor.event = event ?? neighbour(-1, isShown) ?? neighbour(1, isShown) ?? cursor.event;
  tree.mustScroll = true;
  redraw();
}

function treeRow(event, depth) {
  const [title, remark] = rowWords(event);
  const canOpen = hasRows(event);
  const toggle = (click) => {
    click.stopPropagation();
    tree.toggle(event);
  };
  const choose = () => {
    tree.setOpen(event, event === cursor.event ? !event.isOpen : true);
    select(event);
  };
  return html(
    "div.row",
    {
      role: "treeitem",
      "aria-level": depth + 1,
      "aria-selected": String(event === cursor.event),
      "aria-expanded": canOpen && String(event.isOpen),
      "data-kind": event.kind,
      style: `--depth: ${depth}; --colour: var(--${colourOf(event)})`,
      title: `${title} ${remark}`,
      onclick: choose,
    },
    html("span.twisty", canOpen && { onclick: toggle }),
    html("span.words", html("b", title), event.kind === "op" ? "" : " ", remark),
    event.dur > 0 && html("small", timeText(event.dur)),
  );
}

function drawRowsInSight(body) {
  const first = Math.max(0, Math.floor(body.scrollTop / ROW_HEIGHT) - 4);
  const rows = tree.rows.slice(first, first + Math.ceil(body.clientHeight / ROW_HEIGHT) + 8);
  const list = body.firstChild;
  list.style.paddingTop = `${first * ROW_HEIGHT}px`;
  setChildren(
    list,
    rows.map((event, i) => treeRow(event, tree.depths[first + i])),
  );
  tree.drawnAt = body.scrollTop;
}

definePanel("calls", "Calls", {
  draw(body, tools) {
    tools.append(
      chooser(DETAILS, DETAILS[cursor.detail], (name) => setDetail(DETAILS.indexOf(name))),
    );
    if (!body.firstChild) {
      body.append(html("div.tree", { role: "tree" }));
      body.onscroll = () => body.scrollTop === tree.drawnAt || drawRowsInSight(body);
    }
    tree.flatten();
    body.firstChild.style.height = `${tree.rows.length * ROW_HEIGHT}px`;
    if (tree.mustScroll) {
      const top = tree.rows.indexOf(cursor.event) * ROW_HEIGHT;
      const isFar =
        Math.abs(top - body.scrollTop - body.clientHeight / 2) > body.clientHeight * 0.6;
      const [low, high] = [top + 3 * ROW_HEIGHT - body.clientHeight, top - 2 * ROW_HEIGHT];
      body.scrollTop = isFar ? top - body.clientHeight / 3 : clamp(body.scrollTop, low, high);
      tree.mustScroll = false;
    }
    drawRowsInSight(body);
  },
});
