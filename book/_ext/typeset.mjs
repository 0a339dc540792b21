// Typesets formulas for olkmath.py. The argument is MathJax's folder. The first line written is
// the style sheet, and each line read, {tex, display}, is answered by a line. All are JSON.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { runInThisContext } from "node:vm";

const folder = process.argv[2];

/**
 * Run one of MathJax's files, which are plain scripts.
 * @param {string} path
 */
function load(path) {
  runInThisContext(readFileSync(path, "utf8"), path);
}

/** @type {{MathJax?: any}} */
const scope = Object(globalThis);
scope.MathJax = {
  loader: {
    paths: { mathjax: folder },
    require: load,
    load: ["adaptors/liteDOM", "input/tex-full", "output/chtml", "a11y/assistive-mml"],
  },
  startup: { typeset: false },
  tex: {
    packages: { "[-]": ["noundefined", "noerrors"] },
    /** @type {(jax: unknown, error: Error) => never} */
    formatError(jax, error) {
      throw error;
    },
  },
  chtml: { adaptiveCSS: false, fontURL: "fonts", matchFontHeight: false },
};
load(`${folder}/startup.js`);
const { MathJax } = scope;
await MathJax.startup.promise;
const { adaptor } = MathJax.startup;

console.log(JSON.stringify(adaptor.textContent(MathJax.chtmlStylesheet())));
for await (const line of createInterface({ input: process.stdin })) {
  const { tex, display } = JSON.parse(line);
  try {
    const html = adaptor.outerHTML(MathJax.tex2chtml(tex, { display }));
    console.log(JSON.stringify({ html }));
  } catch (error) {
    console.log(JSON.stringify({ error: /** @type {Error} */ (error).message }));
  }
}
