// One step of a lab: its editor, its check, and the work that the browser keeps for it.
import { find, make, makeButton } from "../../olkcore/viz/static/dom.js";
import { Patience } from "./patience.js";

/**
 * @import {Editor} from "./editor.js"
 * @import {Lab} from "./lab.js"
 * @import {Answer, Outcome, Python, Verdict} from "./python.js"
 * @typedef {{name: string, starter: string, solution: string, check: string, cell: number}} StepSpec
 * @typedef {{text: string, checked?: string, outcome?: Outcome}} Work
 *   What is in the editor, what was last checked, and how that check ended.
 */

export const LIMIT_SECONDS = 10;
const NO_PYTHON = "Python could not start. Press Check to try again.";
const UNSERVED =
  "Python needs the book to be served, as make book does. " +
  "You can still write here, and download the notebook to run the checks.";
const STATUS = {
  new: "Not checked yet. Shift+Enter checks; Esc, then Tab, leaves the editor.",
  starting: "Waiting for Python to start…",
  running: "Checking…",
  edited: "Changed since its last check.",
  passed: "Passes.",
  failed: "Does not pass yet.",
};

export class Step {
  /** @type {Editor | null} */
  editor = null;
  /** @type {Promise<void> | null} */
  checking = null;
  /**
   * What Reset has cleared, until the reader writes again.
   * @type {Work | null}
   */
  cleared = null;

  /**
   * @param {HTMLElement} root Holds the starter as a listing, which stays for printing.
   * @param {StepSpec} spec
   * @param {number} number
   * @param {Lab} lab
   */
  constructor(root, spec, number, lab) {
    const { python } = lab;
    this.root = root;
    this.spec = spec;
    this.number = number;
    this.python = python;
    this.lab = lab;
    this.key = `olk-lab:${lab.name}:${spec.name}`;
    this.work = this.recall();
    this.patience = new Patience(python);

    this.listing = find(root, "pre", HTMLElement);
    this.page = make("div");
    this.status = make("span", { className: "olk-status", role: "status" });
    const check = makeButton("Check", () => this.check());
    check.className = "olk-main";
    const tools = make("div", { className: "olk-actions" });
    const reset = makeButton("Reset", () => this.reset());
    this.undo = makeButton("Undo the reset", () => this.restore());
    tools.append(this.status, this.undo, reset, this.patience.stopButton, check);
    this.advice = make("p");
    this.evidence = make("pre", { tabIndex: 0 });
    const report = make("div", { className: "olk-report", ariaLive: "polite" });
    report.append(this.advice, this.evidence);
    root.append(this.page, tools, report);
    root.classList.add("olk-step", "olk-like-a-figure");

    python.addEventListener("change", () => this.show());
    addEventListener("storage", ({ key }) => {
      if (key === this.key) this.adopt(this.recall()); // the same lab, in another tab
    });
    this.show();
  }

  /** @param {typeof Editor} LoadedEditor */
  openEditor(LoadedEditor) {
    const label = `Your code for step ${this.number}`;
    this.editor = new LoadedEditor(this.page, this.work.text, label, () => this.check());
    this.editor.onchange = (text) => {
      if (text === this.work.text) return;
      this.cleared = null;
      this.keep({ ...this.work, text });
    };
  }

  /** @returns {Work} */
  recall() {
    try {
      const work = JSON.parse(localStorage.getItem(this.key) ?? "");
      if (typeof work.text === "string") return work;
    } catch {
      // Nothing is stored, or the reader has blocked storage.
    }
    return { text: this.spec.starter };
  }

  /** @param {Work} work */
  keep(work) {
    this.work = work;
    this.show();
    try {
      localStorage.setItem(this.key, JSON.stringify(work));
    } catch {
      this.lab.warnUnsaved();
    }
  }

  /** @param {Work} work */
  adopt(work) {
    this.work = work;
    if (this.editor) this.editor.text = work.text;
    this.report("", "");
    this.show();
    this.lab.follow();
  }

  async reset() {
    await this.patience.giveUp();
    await this.checking;
    if (this.work.text !== this.spec.starter) this.cleared = this.work;
    this.adopt({ text: this.spec.starter });
    this.keep(this.work);
  }

  restore() {
    const work = this.cleared;
    if (!work) return;
    this.cleared = null;
    this.adopt(work);
    this.keep(work);
  }

  async check() {
    if (this.checking) return;
    const { text } = this.work;
    this.report("", "");
    this.checking = this.lab.inTurn(() => this.checkNow(text));
    this.show();
    await this.checking;
    this.checking = null;
    this.show();
  }

  /** @param {string} text */
  async checkNow(text) {
    if (this.python.state === "failed") this.python.start();
    if (!(await this.python.started())) {
      return this.report(this.python.state === "failed" ? NO_PYTHON : UNSERVED, "");
    }
    const verdict = await this.judge(text);
    this.keep({ text: this.work.text, checked: text, outcome: verdict.outcome });
    this.report(verdict.advice, verdict.evidence, verdict.line);
    this.lab.follow();
  }

  /**
   * @param {string} source
   * @returns {Promise<Verdict>}
   */
  async judge(source) {
    const { cell, name } = this.spec;
    const expression = `lab.judge(${this.number}, globals().get("${name}"))`;
    const earlier = this.lab.cells(cell, ({ outcome }) => outcome === "passed");
    const limit = setTimeout(() => this.python.start(), 1000 * LIMIT_SECONDS);
    const answer = await this.patience.ask({ cell, source, earlier, expression });
    clearTimeout(limit);
    const verdict = toVerdict(answer);
    if (answer?.printed) verdict.evidence = `${answer.printed}\n${verdict.evidence}`.trim();
    return verdict;
  }

  /**
   * @param {string} advice
   * @param {string} evidence
   * @param {number | null} line
   */
  report(advice, evidence, line = null) {
    this.advice.textContent = advice;
    this.evidence.textContent = evidence;
    this.editor?.mark({ error: advice, line });
  }

  show() {
    const state = this.state();
    if (this.root.dataset.state !== state) this.status.textContent = STATUS[state];
    this.root.dataset.state = state;
    this.undo.hidden = !this.cleared;
    if (this.listing.textContent.trimEnd() !== this.work.text) {
      this.listing.textContent = this.work.text;
    }
  }

  /** @returns {keyof typeof STATUS} */
  state() {
    const { text, checked, outcome } = this.work;
    if (this.checking) return this.python.state === "ready" ? "running" : "starting";
    if (!outcome) return "new";
    if (text !== checked) return "edited";
    return outcome === "passed" ? "passed" : "failed";
  }
}

/**
 * @param {Answer | null} answer
 * @returns {Verdict}
 */
function toVerdict(answer) {
  if (answer && "value" in answer) return answer.value;
  if (answer && "error" in answer) {
    const advice = "Python could not run this code, so the check never began.";
    return { outcome: "broken", advice, evidence: answer.error, line: answer.line ?? null };
  }
  const advice = "Your code was stopped, and is still in the editor. Does every loop end?";
  return { outcome: "broken", advice, evidence: "", line: null };
}
