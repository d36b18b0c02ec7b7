// Shows one language of each example at a time. The choice holds for the whole site. See tabs.py.
addEventListener("DOMContentLoaded", () => {
  const KEY = "tensorglass-language";
  const panes = [...document.querySelectorAll(".languages > [data-language]")];

  // With no language, each example shows the one that its chapter speaks of.
  function choose(language) {
    for (const pane of panes) {
      pane.hidden = pane.dataset.language !== (language ?? pane.parentNode.dataset.first);
      pane.button.ariaPressed = String(!pane.hidden);
    }
  }

  for (const pane of panes) {
    const textContent = pane.dataset.language;
    pane.button = Object.assign(document.createElement("button"), { type: "button", textContent });
    pane.parentNode.firstElementChild.append(pane.button);
    pane.button.onclick = () => {
      // The examples above change their height, and this one should stay under the pointer.
      const before = pane.button.getBoundingClientRect().top;
      choose(textContent);
      const moved = pane.button.getBoundingClientRect().top - before;
      const content = document.getElementById("doc-content");
      (content?.scrollHeight > content?.clientHeight ? content : window).scrollBy(0, moved);
      localStorage.setItem(KEY, textContent);
    };
  }

  // A link from the source browser may lead into a tab.
  const linked = document.getElementById(location.hash.slice(1))?.closest("[data-language]");
  choose(linked?.dataset.language ?? localStorage.getItem(KEY));
});
