// A reader's code may never end. This offers a Stop button while an answer is overdue.
import { makeButton } from "../../olkcore/viz/static/dom.js";

/** @import {Python, Request} from "./python.js" */

const PATIENCE_MILLISECONDS = 500;

export class Patience {
  /**
   * The requests that have outlasted it.
   * @type {Set<Promise<unknown>>}
   */
  overdue = new Set();

  /** @param {Python} python */
  constructor(python) {
    this.python = python;
    this.stopButton = makeButton("Stop", () => python.start());
    this.stopButton.className = "olk-main";
    this.stopButton.hidden = true;
  }

  /**
   * Return Python's answer, or null if it is stopped first.
   * @param {Request} request
   */
  async ask(request) {
    const asked = this.python.ask(request);
    const timer = setTimeout(() => {
      this.overdue.add(asked);
      this.stopButton.hidden = false;
    }, PATIENCE_MILLISECONDS);
    const answer = await asked;
    clearTimeout(timer);
    this.overdue.delete(asked);
    this.stopButton.hidden = this.overdue.size === 0;
    return answer;
  }

  /** Stop whatever is overdue, and wait until it has ended. */
  async giveUp() {
    if (this.overdue.size) this.python.start();
    await Promise.all(this.overdue);
  }
}
