// node slim.mjs FROM TO [FROM TO ...]: copy each archive with its Python compiled, by the page's own
// interpreter, and without the parts that a page never uses. That more than halves the start.
import { readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const python = await loadPyodide();
const slim = python.runPython(
  readFileSync(new URL("../_ext/slim.py", import.meta.url), "utf8") + "\nslim",
);
const paths = process.argv.slice(2);
for (let k = 0; k < paths.length; k += 2) {
  python.FS.writeFile("/from.zip", readFileSync(paths[k]));
  slim("/from.zip", "/to.zip");
  writeFileSync(paths[k + 1], python.FS.readFile("/to.zip"));
}
