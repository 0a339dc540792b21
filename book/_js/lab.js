// A lab: its steps, the figure that runs their code, and the notebook that takes them away.
import { findAll, make, makeButton } from "../../olkcore/viz/static/dom.js";
import { FOLDER, load } from "./files.js";
import { LIMIT_SECONDS, Step } from "./step.js";

/**
 * @import {Python} from "./python.js"
 * @import {StepSpec, Work} from "./step.js"
 * @import {Workbench} from "./workbench.js"
 * @typedef {{name: string, steps: StepSpec[]}} LabSpec
 */

const SECONDS_FOR_THE_FIGURE = 2; // while a check is waiting

export class Lab {
  /** The end of the newest check. */
  queue = Promise.resolve();

  /**
   * @param {LabSpec} spec
   * @param {Python} python
   * @param {Workbench} workbench That of the figure after the last step.
   */
  constructor({ name, steps }, python, workbench) {
    this.name = name;
    this.python = python;
    this.workbench = workbench;
    const roots = findAll(document, ".cell.tag_step", HTMLElement);
    this.steps = steps.map((spec, k) => new Step(roots[k], spec, k + 1, this));

    this.progress = make("span", { className: "olk-help" });
    this.notice = make("div", { className: "olk-error", role: "alert" });
    const tools = make("div", { className: "olk-actions" });
    this.undo = makeButton("Undo the reset", () => this.restore());
    this.undo.hidden = true;
    tools.append(
      this.progress,
      this.undo,
      makeButton("Reset the lab", () => this.reset()),
      makeButton("Download my notebook", () => this.download()),
    );
    const bar = make("div", { className: "olk-lab olk-like-a-figure" });
    bar.append(tools, this.notice);
    roots[0].closest("section")?.previousElementSibling?.after(bar);
    this.whose = make("p", { className: "olk-whose", role: "status" });
    workbench.figure.tools.before(this.whose);

    for (const link of findAll(document, `a[download][href$="/${name}.ipynb"]`, HTMLElement)) {
      link.addEventListener("click", (event) => {
        event.preventDefault(); // the link leads to the empty lab
        this.download();
      });
    }
    workbench.showsEarlierCells = false; // they are the solutions
    workbench.onstop = () => {
      this.whose.textContent =
        "Your code was stopped, so this is the book's. Check any step to run yours again.";
    };
    this.openEditors();
    python.started().then(() => this.follow());
    this.count();
  }

  async openEditors() {
    try {
      const LoadedEditor = await load(new URL("editor.js", FOLDER));
      for (const step of this.steps) step.openEditor(LoadedEditor);
    } catch {
      this.notice.textContent = "The editor could not be loaded. Reload the page to try again.";
    }
  }

  warnUnsaved() {
    this.notice.textContent = "This browser will not keep your work. Download it before you leave.";
  }

  /**
   * Return the cells before one: the book's, except where the reader's checked work is accepted.
   * @param {number} end
   * @param {(work: Work) => boolean} accepts
   */
  cells(end, accepts) {
    const sources = [...this.python.sources];
    for (const { spec, work } of this.steps) {
      if (accepts(work)) sources[spec.cell] = work.checked ?? "";
    }
    return sources.slice(0, end);
  }

  /**
   * Run a check once Python is free, so that it is never blamed for a loop in other code.
   * @param {() => Promise<void>} check
   */
  inTurn(check) {
    this.queue = this.queue.then(() => this.finishDrawing(SECONDS_FOR_THE_FIGURE)).then(check);
    return this.queue;
  }

  /**
   * Wait for the figure, and stop it if it runs the reader's code for longer than this.
   * @param {number} seconds
   */
  async finishDrawing(seconds) {
    const { python, workbench } = this;
    await python.started();
    const limit = setTimeout(() => workbench.isEdited && python.start(), 1000 * seconds);
    await workbench.figure.drawing;
    clearTimeout(limit);
  }

  count() {
    const passed = this.steps.filter(({ work }) => work.outcome === "passed");
    this.progress.textContent = `Steps passed: ${passed.length} of ${this.steps.length}.`;
  }

  /** Hand the figure every function that can run, right or wrong. */
  follow() {
    this.count();
    if (!this.python.worker) return;
    /** @param {Work} work */
    const runs = ({ outcome }) => outcome === "passed" || outcome === "wrong";
    const own = this.steps.filter(({ work }) => runs(work));
    this.whose.textContent = this.account(own);
    if (!own.length && !this.workbench.earlier) return; // the book's figure is already drawn
    this.workbench.earlier = own.length ? this.cells(this.workbench.cell, runs) : undefined;
    this.workbench.figure.redraw();
    this.finishDrawing(LIMIT_SECONDS);
  }

  /**
   * Say whose code the figure runs.
   * @param {Step[]} own
   */
  account(own) {
    const wrong = own.filter(({ work }) => work.outcome === "wrong");
    const broken = this.steps.filter(({ work }) => work.outcome === "broken");
    const sentences = [
      own.length ? `Your code: ${names(own)}.` : "This is the book's code so far.",
      wrong.length ? `Not passing: ${names(wrong)}.` : "",
      broken.length ? `Yours could not be used for ${names(broken)}.` : "",
    ];
    return sentences.filter(Boolean).join(" ");
  }

  reset() {
    for (const step of this.steps) step.reset();
    this.undo.hidden = false;
  }

  restore() {
    for (const step of this.steps) step.restore();
    this.undo.hidden = true;
  }

  /** Save the lab's notebook, with the reader's text in place of each starter. */
  async download() {
    try {
      /** @type {{cells: {metadata: {tags?: string[]}, source: string | string[]}[]}} */
      const notebook = await load(new URL(`${this.name}.js`, FOLDER));
      const cells = notebook.cells.filter(({ metadata }) => metadata.tags?.includes("step"));
      this.steps.forEach(({ spec, work }, k) => {
        cells[k].source = `${work.text.trimEnd()}\n\n\n${spec.check}`;
      });
      const file = new Blob([JSON.stringify(notebook, null, 1)], {
        type: "application/x-ipynb+json",
      });
      make("a", { href: URL.createObjectURL(file), download: `${this.name}.ipynb` }).click();
    } catch {
      alert("The notebook could not be loaded. Your work is still here, so try again.");
    }
  }
}

/** @param {Step[]} steps */
function names(steps) {
  return steps.map(({ spec }) => spec.name).join(", ");
}
