// The site's search. The index, which search.py writes, is small enough to scan at each key.
addEventListener("DOMContentLoaded", () => {
  const FIRST_SHOWN = 8;
  const FILLER = new Set(
    "a an and are can do does how i in is it my of on the to what when where which why with".split(" "),
  );

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  const dialog = add(document.body, "dialog", { id: "search", ariaLabel: "Search" });
  const input = add(dialog, "input", {
    type: "search",
    placeholder: "A word, a name or a question",
    ariaLabel: "Search",
    oninput: show,
  });
  const results = add(dialog, "div", { ariaLive: "polite" });
  let groups; // For each group's name, its entries.
  let loader;

  function open() {
    dialog.showModal();
    input.select();
    loader ??= add(document.head, "script", { src: "search_index.js", onload: prepare });
    loader.onerror = () => (results.textContent = "The index could not be loaded.");
  }

  function prepare() {
    groups = Object.entries(searchIndex).map(([name, entries]) => [
      name,
      entries.map(([title, place, href, text]) => ({
        title, place, href, text,
        lower: [title, place, text].map((part) => part.toLowerCase()),
      })),
    ]);
    show();
  }

  // "Broadcasts" should find "broadcasting", so a plain word loses its ending.
  function wordsOf(query) {
    const words = query.match(/[\p{L}\p{N}_]+(?:(?:\.|::)\w+)*/gu) ?? [];
    const meant = words.filter((word) => !FILLER.has(word));
    return (meant.length ? meant : words).map((word) => word.replace(/^([a-z]{4,}?)(?:ing|ed|e?s)$/, "$1"));
  }

  function score({ lower: [title, place, text] }, words, phrase) {
    let total = 0;
    for (const word of words) {
      const count = text.split(word, 20).length - 1;
      const worth = 6 * title.includes(word) + 2 * place.includes(word) + (4 * count) / (count + 1 + text.length / 2000);
      if (worth === 0) return 0;
      total += worth;
    }
    const isNamed = title === phrase || title.endsWith(`::${phrase}`) || title.endsWith(`/${phrase}`);
    return total + 8 * isNamed + 2 * text.includes(phrase) + 3 * title.includes(phrase) +
      2 * title.startsWith(phrase) - title.length / 1000;
  }

  function addMarked(parent, text, words) {
    const pattern = new RegExp(`(${words.map((word) => word.replaceAll(".", "\\.")).join("|")})`, "i");
    text.split(pattern).forEach((textContent, i) => add(parent, i % 2 ? "mark" : "span", { textContent }));
  }

  function addResult(list, { title, place, href, text, lower }, words, phrase) {
    const link = add(list, "a", { href, onclick: () => dialog.close() });
    addMarked(add(link, "b"), title, words);
    if (place !== title) add(link, "small", { textContent: place });
    const at = [phrase, ...words].map((word) => lower[2].indexOf(word)).find((i) => i >= 0) ?? 0;
    const start = at < 60 ? 0 : text.indexOf(" ", at - 60) + 1;
    const from = Math.min(start, at);
    const to = text.indexOf(" ", at + 130);
    const excerpt = (from ? "… " : "") + (to < 0 ? text.slice(from) : `${text.slice(from, to)} …`);
    if (text) addMarked(add(link, "div"), excerpt, words);
  }

  function show() {
    const phrase = input.value.trim().toLowerCase();
    const words = wordsOf(phrase);
    results.replaceChildren();
    if (!groups || !words.length) return;
    for (const [name, entries] of groups) {
      const found = entries
        .map((entry) => [score(entry, words, phrase), entry])
        .filter(([worth]) => worth > 0)
        .sort(([a], [b]) => b - a);
      if (!found.length) continue;
      const group = add(results, "section");
      add(group, "h2", { textContent: `${name} (${found.length})` });
      const list = add(group, "div");
      const more = add(group, "button", { type: "button", textContent: "More", onclick: () => extend(50) });
      const extend = (count) => {
        for (const [, entry] of found.splice(0, count)) addResult(list, entry, words, phrase);
        more.hidden = !found.length;
      };
      extend(FIRST_SHOWN);
    }
    if (!results.firstChild) results.textContent = "Nothing has all of these words. Try fewer.";
  }

  document.getElementById("MSearchBox").onclick = open;
  // An `onclick` that returned false would cancel the click on a result.
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.onkeydown = (event) => {
    const stops = [input, ...results.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (event.key === "Escape") dialog.close();
    else return;
    event.preventDefault();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea")) return;
    event.preventDefault();
    open();
  });
});
