// "Edit the code": a figure's cell in an editor, run by the page's Python.
import { make, makeButton } from "../../olkcore/viz/static/dom.js";
import { FOLDER, load } from "./files.js";
import { Patience } from "./patience.js";

/**
 * @import {Figure} from "../../olkcore/viz/static/figure.js"
 * @import {Editor} from "./editor.js"
 * @import {Answer, Python} from "./python.js"
 */

export class Workbench {
  /**
   * The reader's code, while the figure is drawn by it.
   * @type {string | undefined}
   */
  source;
  /** @type {Editor | null} */
  editor = null;
  /**
   * In a lab, the earlier cells with the reader's functions among them.
   * @type {string[] | undefined}
   */
  earlier;
  showsEarlierCells = true;
  /** Called when the reader's code has been stopped. */
  onstop = () => {};

  /**
   * @param {Figure} figure
   * @param {Python} python
   * @param {number} cell
   * @param {string} markup The figure as the book has it.
   */
  constructor(figure, python, cell, markup) {
    this.figure = figure;
    this.python = python;
    this.cell = cell;
    this.markup = markup;

    this.patience = new Patience(python);
    this.toggle = makeButton("Edit the code", () => this.open());
    this.toggle.ariaExpanded = "false";
    figure.tools.append(this.toggle, this.patience.stopButton);

    const run = makeButton("Run", () => this.run());
    run.className = "olk-main";
    const help = "Shift+Enter runs. Esc, then Tab, leaves the editor.";
    const tools = make("div", { className: "olk-actions" });
    tools.append(make("span", { className: "olk-help", textContent: help }));
    tools.append(
      makeButton("Restore the original", () => this.restore()),
      run,
    );
    this.page = make("div");
    this.report = make("div", { className: "olk-error", role: "alert" });
    this.printed = make("pre", { className: "olk-printed", tabIndex: 0 });
    this.element = make("div", { className: "olk-workbench", hidden: true });
    this.element.append(tools, this.report, this.printed, this.page);
    figure.root.append(this.element);
  }

  get isEdited() {
    return this.source !== undefined || this.earlier !== undefined;
  }

  async open() {
    this.element.hidden = !this.element.hidden;
    this.toggle.ariaExpanded = String(!this.element.hidden);
    if (this.editor || this.element.hidden) return;
    try {
      /** @type {typeof Editor} */
      const LoadedEditor = await load(new URL("editor.js", FOLDER));
      if (this.editor) return; // it was opened twice while it loaded
      const source = this.python.sources[this.cell];
      this.editor = new LoadedEditor(this.page, source, "The figure's code", () => this.run());
      this.report.textContent = "";
      if (this.cell > 0 && this.showsEarlierCells) this.element.append(this.earlierCells());
    } catch {
      this.report.textContent = "The editor could not be loaded. Open it again to retry.";
    }
  }

  earlierCells() {
    const code = this.python.sources.slice(0, this.cell).join("\n\n\n");
    const details = make("details");
    details.append(make("summary", { textContent: "The cells that run before this one" }));
    details.append(make("pre", { textContent: code, tabIndex: 0 }));
    return details;
  }

  /** Run what is in the editor. If it fails, the figure stays as it was. */
  async run() {
    if (!this.editor) return;
    if (!this.python.worker) {
      this.report.textContent = "Python is not running, so the code can be read but not run.";
      return;
    }
    const source = this.editor.text;
    this.report.textContent = "";
    const answer = await this.ask({ source });
    if (answer && "error" in answer) this.report.textContent = answer.error;
    if (answer && "markup" in answer) {
      this.source = source;
      await this.figure.replace(answer.markup);
      this.printed.textContent = answer.printed;
    }
  }

  /** @param {unknown[]} settings */
  draw(settings) {
    return this.ask({ source: this.source, settings });
  }

  /**
   * Ask Python to run the reader's code, which may never end.
   * @param {{source?: string, settings?: unknown[]}} request
   * @returns {Promise<Answer | null>}
   */
  async ask(request) {
    const answer = await this.patience.ask({ cell: this.cell, earlier: this.earlier, ...request });
    this.printed.textContent = answer?.printed ?? "";
    this.editor?.mark(answer && "error" in answer ? answer : null);
    if (!answer) {
      this.earlier = undefined;
      this.showOriginal();
      this.report.textContent = "Your code was stopped. It is still in the editor.";
      this.onstop();
    }
    return answer;
  }

  async restore() {
    await this.patience.giveUp();
    if (this.editor) this.editor.text = this.python.sources[this.cell];
    this.editor?.mark(null);
    this.report.textContent = this.printed.textContent = "";
    this.showOriginal();
  }

  showOriginal() {
    if (this.source === undefined) return;
    this.source = undefined;
    this.figure.replace(this.markup);
  }
}
