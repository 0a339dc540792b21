// A figure in the book: live while Python runs, and recorded otherwise.
import { make, makeButton } from "../../olkcore/viz/static/dom.js";
import { Figure } from "../../olkcore/viz/static/figure.js";
import { Input } from "../../olkcore/viz/static/inputs.js";
import { linkTo, restore } from "./link.js";
import { Recording } from "./recording.js";
import { Workbench } from "./workbench.js";

/**
 * @import {Frame, Mistake} from "../../olkcore/viz/static/figure.js"
 * @import {Python} from "./python.js"
 */

const STATUS = {
  live: "Live: Python is running in this page.",
  edited: "Live: Python is running your code.",
  starting: "Recorded stops, while Python starts…",
  unserved: "Recorded stops: Python needs the book to be served, as make book does.",
  failed: "Recorded stops: Python could not start.",
  recorded: "Recorded stops, computed as the book was built.",
};

export class PageFigure {
  /** Whether the frame on show came from the page's Python. */
  isLive = false;

  /**
   * @param {HTMLElement} root
   * @param {Python | null} python Null for a figure that is only ever recorded.
   */
  constructor(root, python) {
    this.root = root;
    this.python = python;
    this.id = root.closest("figure")?.id ?? "";
    this.cell = Number(root.dataset.cell);
    this.recording = root.dataset.recording
      ? new Recording(JSON.parse(root.dataset.recording))
      : null;
    const markup = root.querySelector(".olk-figure")?.outerHTML ?? "";
    this.figure = new Figure(root, (settings) => this.draw(settings));
    this.workbench = python && new Workbench(this.figure, python, this.cell, markup);

    this.status = make("span", { className: "olk-status" });
    this.retry = makeButton("Try again", () => python?.start());
    this.link = make("a", { textContent: "Copy link", href: linkTo(this.id, this.figure) });
    this.link.addEventListener("click", (event) => this.copyLink(event));
    this.link.hidden = !this.recording;
    this.figure.tools.hidden = !this.recording && !python;
    this.figure.tools.prepend(this.status, this.retry);
    this.figure.resetButton.after(this.link);

    for (const event of ["pointerenter", "focusin"]) {
      root.addEventListener(event, () => python?.state === "ready" || this.recording?.fetch());
    }
    this.showState();
    if (restore(this.id, this.figure)) this.figure.redraw();
  }

  get distanceFromView() {
    const { top, bottom } = this.root.getBoundingClientRect();
    return Math.max(0, top - innerHeight, -bottom);
  }

  /**
   * @param {unknown[]} settings
   * @returns {Promise<Frame | Mistake>}
   */
  async draw(settings) {
    const { python, workbench, cell } = this;
    this.link.href = linkTo(this.id, this.figure);
    let answer = null;
    if (workbench?.isEdited) answer = await workbench.draw(settings);
    else if (python?.state === "ready") answer = await python.ask({ cell, settings });
    this.isLive = answer !== null;
    this.showState();
    if (answer) return /** @type {Frame | Mistake} */ (answer);
    return this.recording?.nearest(this.figure.controls) ?? { error: "" };
  }

  showState() {
    const state = this.state();
    const isLive = state === "live" || state === "edited";
    if (this.root.dataset.state !== state) {
      this.root.dataset.state = state;
      this.status.textContent = STATUS[state];
      this.retry.hidden = state !== "failed";
    }
    this.figure.controls.forEach((control, k) => {
      if (control instanceof Input) {
        control.stops = isLive ? null : (this.recording?.stops[k] ?? null);
      } else if (control.enabled !== isLive) {
        control.enabled = isLive;
        control.place();
      }
    });
  }

  /** @returns {keyof typeof STATUS} */
  state() {
    if (!this.python) return "recorded";
    if (this.workbench?.isEdited) return "edited";
    if (this.python.state !== "ready") return this.python.state;
    return this.isLive ? "live" : "starting";
  }

  /**
   * Put the link in the address bar too, since a browser may refuse the clipboard.
   * @param {MouseEvent} event
   */
  async copyLink(event) {
    event.preventDefault();
    history.replaceState(null, "", this.link.href);
    try {
      await navigator.clipboard.writeText(this.link.href);
      this.link.textContent = "Copied";
    } catch {
      this.link.textContent = "Copy the address bar";
    }
    setTimeout(() => (this.link.textContent = "Copy link"), 2500);
  }
}
