// Shows a chapter of the book. It understands as much Markdown as the book uses.
"use strict";

const BOOK = "docs/book/";

function inlineMarkdown(text) {
  const spans = /(`[^`]+`|\*\*[^*]+\*\*|\*[^*\s][^*]*\*|!?\[[^\]]+\]\([^)]+\))/;
  return text.split(spans).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece.startsWith("`")) return code(piece.slice(1, -1));
    if (piece.startsWith("**")) return html("b", inlineMarkdown(piece.slice(2, -2)));
    if (piece.startsWith("*")) return html("em", inlineMarkdown(piece.slice(1, -1)));
    const [, words, target] = piece.match(/\[([^\]]+)\]\(([^)#]*)/);
    const content = library.files.get(BOOK + target);
    if (content === undefined) return inlineMarkdown(words);
    if (!piece.startsWith("!"))
      return link(inlineMarkdown(words), () => showChapter(BOOK + target));
    return html("img", { alt: words, src: `data:image/svg+xml,${encodeURIComponent(content)}` });
  });
}

function markdownBlock(block) {
  const lines = block.split("\n");
  const heading = block.match(/^(#+) (.*)/);
  if (heading) return html(`h${heading[1].length}`, inlineMarkdown(heading[2]));
  if (block.startsWith("|")) {
    const row = (line, i) =>
      html(
        "tr",
        line
          .split(/(?<!\\)\|/)
          .slice(1, -1)
          .map((cell) => html(i ? "td" : "th", inlineMarkdown(cell))),
      );
    return html("table", lines.filter((_, i) => i !== 1).map(row));
  }
  if (!/^(-|\d+\.) /.test(block)) return html("p", inlineMarkdown(block));
  const items = block.split(/^(?:-|\d+\.) /m).slice(1);
  return html(
    block.startsWith("-") ? "ul" : "ol",
    items.map((item) => html("li", inlineMarkdown(item))),
  );
}

function markdown(text) {
  const article = html("article");
  let into = article;
  text.split(/^```(\w*\n[^]*?)^```$/m).forEach((piece, i) => {
    if (i % 2) {
      const [language, ...lines] = piece.trimEnd().split("\n");
      const row = (line) => [language === "cpp" ? coloured(line, CPP_TOKENS) : line, "\n"];
      return into.append(html("pre", lines.map(row)));
    }
    for (const block of piece
      .replace(/<!--.*?-->/g, "")
      .split(/\n\s*\n/)
      .map((part) => part.trim())) {
      if (block.startsWith("<details"))
        article.append((into = html("details", html("summary", "Answer"))));
      else if (block.startsWith("</details")) into = article;
      else if (block) into.append(markdownBlock(block));
    }
  });
  return article;
}

function showChapter(path) {
  showDialog(path, markdown(library.files.get(path)));
}

function chapterLink(path) {
  const title = library.files.get(path).match(/^# (.*)/)?.[1] ?? path;
  return link(title.replaceAll("`", ""), () => showChapter(path));
}
