// TensorGlass's own source and book, which the page carries, and how to find things there.
"use strict";

const library = {
  files: undefined, // A Map from path to text, once it has been unpacked.

  async unpack() {
    this.files = new Map(Object.entries(await unpackJson("library")));
  },

  /** {file, line} of the first match of `pattern` in the files whose path matches `paths`. */
  find(paths, pattern) {
    return entryOf(this.found, `${paths} ${pattern}`, () => {
      for (const [file, text] of this.files) {
        const place = paths.test(file) ? text.search(pattern) : -1;
        if (place >= 0) return { file, line: text.slice(0, place).split("\n").length };
      }
      return null;
    });
  },
  found: new Map(),

  linesOf(file) {
    return this.files.get(file)?.split("\n");
  },

  /** The first and last line of the definition or YAML entry around a line, or a part of it. */
  extentAround({ file, line }) {
    const lines = this.linesOf(file);
    const at = (number) => lines[number - 1] ?? "";
    const isYaml = file.endsWith(".yaml");
    let [first, last] = [line, line];
    while (first > Math.max(1, line - 8) && !/^[^\s}]/.test(at(first))) first--;
    while (first > line - 10 && at(first - 1).startsWith("//") && !/\[\w+\]$/.test(at(first - 1)))
      first--;
    const isEnd = () => (isYaml ? at(last + 1) === "" : /^(\S.*)?};?$/.test(at(last)));
    while (last < Math.min(lines.length, first + 23) && !isEnd()) last++;
    return [first, last];
  },
};

const literally = (text) => text.replace(/\W/g, "\\$&");
