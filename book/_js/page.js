// Starts the figures of a page. It is bundled as a classic script, so that it runs from file://.
import "../../olkcore/viz/static/figure.css";
import "./page.css";
import "./lab.css";
import { findAll } from "../../olkcore/viz/static/dom.js";
import { Lab } from "./lab.js";
import { PageFigure } from "./page-figure.js";
import { Python } from "./python.js";

// This runs in the page's head, so that Python starts while the text is being laid out.
const python = new Python();
if (document.currentScript?.dataset.live === "true") python.start();

addEventListener("DOMContentLoaded", () => {
  python.sources = JSON.parse(document.getElementById("olk-cells")?.textContent ?? "[]");
  const figures = findAll(document, ".olk-explore", HTMLElement).map(
    (root) => new PageFigure(root, root.dataset.cell ? python : null),
  );
  const lab = document.getElementById("olk-lab")?.textContent;
  const workbench = figures.at(-1)?.workbench;
  if (lab && workbench) new Lab(JSON.parse(lab), python, workbench);

  async function followPython() {
    for (const figure of figures) figure.showState();
    // One at a time and those in view first, so that the reader's own moves wait for little.
    for (const figure of figures.toSorted((a, b) => a.distanceFromView - b.distanceFromView)) {
      if (python.state === "ready" && figure.python) await figure.figure.redraw();
    }
  }
  python.addEventListener("change", followPython);
  if (python.state === "ready") followPython();

  addEventListener("online", () => {
    if (python.state === "failed") python.start();
    for (const { figure } of figures) if (figure.error.textContent) figure.redraw();
  });
});
