// The answers that the library worked out when it wrote the page. See docs/answers.md.
"use strict";

const ANSWER_TABS = {
  nan: "NaN",
  memory: "Memory",
  slow: "Speed",
  differ: "Difference",
  ranks: "Ranks",
};

let chosenAnswer;

const answerInFront = () => chosenAnswer ?? trace.answers[0];

function chooseAnswer(question) {
  chosenAnswer = trace.answers.find((answer) => answer.question === question);
  choosePanel("Answers");
}

const isFault = ({ question, findings }) => findings.length > 0 && /^(nan|differ)$/.test(question);

function answerFinding(answer) {
  const { question, title, summary, findings } = answer;
  if (question === "nan" && !findings.length) return null;
  const open = () => {
    chooseAnswer(question);
    select(eventWithId(findings[0]?.event) ?? cursor.event);
  };
  const look = { onclick: open, classes: [isFault(answer) && "fault"] };
  return html("button.finding", look, html("b", title), html("span", summary));
}

function findingCard({ text, details = [], remedy, event, module, site }) {
  const target = eventWithId(event);
  const where = [
    module && code(module),
    site && html("span", { title: site.file }, siteText(site)),
  ];
  return html(
    "div.card",
    target && { classes: ["pick"], "data-event": event, onclick: () => select(target) },
    html("p", text),
    details.length > 0 &&
      html(
        "ul",
        details.map((line) => html("li", line.trim())),
      ),
    remedy && html("p.remedy", html("b", "Remedy: "), remedy),
    html("small", where, target && eventLink(target, "Go to it")),
  );
}

definePanel("words", "Answers", {
  isWanted: () => trace.answers.length > 0,

  draw(body) {
    const answer = answerInFront();
    if (answer !== this.drawn) this.fill(body, (this.drawn = answer));
    for (const item of body.querySelectorAll("[data-event]")) {
      item.classList.toggle("current", eventWithId(item.dataset.event) === cursor.event);
    }
  },

  fill(body, { question, title, summary, findings, tables = [], notes = [] }) {
    const tabOf = (name) => (Object.hasOwn(ANSWER_TABS, name) ? ANSWER_TABS[name] : name);
    const tabs = trace.answers.map((answer) => tabOf(answer.question));
    const choose = (tab) => {
      chooseAnswer(trace.answers[tabs.indexOf(tab)].question);
      redraw();
    };
    setChildren(
      body,
      tabs.length > 1 && html("p", chooser(tabs, tabOf(question), choose)),
      html("h2", title),
      html("p.sentence", summary),
      findings.map(findingCard),
      tables.map((table) => section(table.title, foldingTable(table))),
      notes.map((note) => html("p.faint", note)),
    );
  },
});
