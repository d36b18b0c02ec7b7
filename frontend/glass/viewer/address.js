// Links to events, such as PAGE.html#op=addmm&n=3&panel=Graph. docs/viewer.md gives the syntax.
//
// A name and an occurrence still lead to the same call after the library has changed how many
// events a call reports, which a number does not. So that is the form that the page gives out.
"use strict";

const LINK_SETTINGS = ["n", "in", "rank", "panel", "axis", "detail", "answer"];

/** Whether an event goes by a name, which may leave out a namespace, an overload or a variant. */
function goesBy(event, name) {
  if (name === "" || event.name === name) return true;
  if (event.kind === "line") return event.name.endsWith(`:${name}`);
  if (event.kind === "module") return event.name.endsWith(`.${name}`);
  const short = shortName(event.name);
  const isFamily = { op: ".", kernel: " " }[event.kind];
  return short === shortName(name) || short.split(isFamily)[0] === shortName(name);
}

const eventsNamed = (kind, name) => trace.ofKind(kind).filter((event) => goesBy(event, name));

/** The event that a link's fields lead to, if they name one. Throws if the trace has none such. */
function eventAt(fields) {
  const fail = (what) => {
    throw new Error(`this trace has no ${what}`);
  };
  const subjects = [...fields].filter(([key]) => !LINK_SETTINGS.includes(key));
  // A step is the subject if it stands alone, and else says where to look.
  const [kind, name] = subjects.find(([key]) => key !== "step") ?? subjects[0] ?? [];
  if (kind === undefined) return undefined;
  if (kind === "event") return (/^\d+$/.test(name) && trace.events[name]) || fail(`event ${name}`);

  let found = eventsNamed(kind, name);
  const keep = (key, test) => (found = fields.has(key) ? found.filter(test) : found);
  keep("step", ({ args }) => String(args.step) === fields.get("step"));
  keep("rank", (event) => String(trace.rankOf(event)) === fields.get("rank"));
  const isInside = (event) =>
    event &&
    ((SCOPES.has(event.kind) && goesBy(event, fields.get("in"))) || isInside(event.parent));
  keep("in", isInside);
  const n = Number(fields.get("n") ?? 1);
  const event = Number.isInteger(n) && n !== 0 && found.at(n > 0 ? n - 1 : n);
  return event || fail(`such event: ${counted(found.length, "event matches", "events match")}`);
}

function addressOf(event) {
  const name = event.kind === "op" ? shortName(event.name) : event.name;
  const n = eventsNamed(event.kind, name).indexOf(event) + 1;
  const fields = new URLSearchParams(n ? { [event.kind]: name } : { event: event.id });
  if (n > 1) fields.set("n", n);
  return fields;
}

/** A link to what the reader sees: the event, and whatever differs from how the page opens. */
function addressOfView() {
  const fields = addressOf(cursor.event);
  const chosen = Object.values(panes)
    .filter(({ panels, current }) => current !== panels[0] && current.name !== "This step")
    .map(({ current }) => current.name);
  if (chosen.includes("Answers")) fields.set("answer", answerInFront().question);
  if (chosen.length) fields.set("panel", chosen.join(","));
  if (axis.by !== AXES[0]) fields.set("axis", axis.by.toLowerCase());
  if (cursor.detail !== 1) fields.set("detail", DETAILS[cursor.detail]);
  const plain = String(fields).replace(/%2C|%3A/g, decodeURIComponent);
  return `${location.href.split("#")[0]}#${plain}`;
}

let linkNotice;

function followAddress() {
  linkNotice?.remove();
  const fields = new URLSearchParams(location.hash.slice(1));
  const among = (names, name, what) => {
    const found = names.find((other) => other.toLowerCase() === name.toLowerCase());
    if (found === undefined) throw new Error(`this page has no ${what} called ${name}`);
    return found;
  };
  try {
    const event = eventAt(fields);
    if (fields.has("axis")) axis.measureBy(among(AXES, fields.get("axis"), "axis"));
    if (fields.has("detail")) {
      cursor.detail = DETAILS.indexOf(among(DETAILS, fields.get("detail"), "level of detail"));
    }
    select(event);
    if (fields.has("answer")) {
      const questions = trace.answers.map(({ question }) => question);
      chooseAnswer(among(questions, fields.get("answer"), "answer"));
    }
    const names = allPanels().map(({ name }) => name);
    for (const name of fields.get("panel")?.split(",") ?? [])
      choosePanel(among(names, name, "panel"));
  } catch (error) {
    linkNotice = notice(
      "The link ",
      code(location.hash),
      ` leads nowhere, since ${error.message}.`,
    );
  }
  if (cursor.event.kind === "op" || cursor.event.kind === "node_run") openBranches(cursor.event);
  tree.setOpen(cursor.event, true);
  revealInTree(cursor.event);
  redraw();
}

function showSharing() {
  const address = html("input.address", { readonly: "", "aria-label": "Link to this event" });
  address.value = addressOfView();
  const copy = async ({ target }) => {
    address.select();
    const isCopied = await navigator.clipboard?.writeText(address.value).then(
      () => true,
      () => false,
    );
    target.textContent = isCopied ? "Copied" : "Press Ctrl+C";
  };
  // A notebook's frame has no address of its own.
  const hasAddress = location.protocol !== "about:";
  showDialog(
    "Share",
    hasAddress &&
      section(
        "A link to this event",
        html("div.beside", address, html("button", { onclick: copy }, "Copy")),
      ),
    section("Save a picture", pictureChoices()),
  );
}
