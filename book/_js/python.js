// The page's Python. It lives in a worker, so that neither its start nor a long frame holds the page.
import { FOLDER } from "./files.js";

/**
 * @import {Frame, Mistake} from "../../olkcore/viz/static/figure.js"
 * @typedef {{source?: string, earlier?: string[]}} Edits The reader's code, in place of the book's.
 * @typedef {Edits & {cell: number, settings?: unknown[], expression?: string}} Request
 * @typedef {"passed" | "wrong" | "broken"} Outcome
 * @typedef {{outcome: Outcome, advice: string, evidence: string, line: number | null}} Verdict
 * @typedef {(Frame | Mistake | {markup: string} | {value: Verdict}) & {printed: string}} Answer
 * @typedef {"unserved" | "starting" | "ready" | "failed"} State
 */

/** Fires "change" whenever its state does. */
export class Python extends EventTarget {
  /** @type {State} */
  state = "unserved";
  /** @type {Worker | null} */
  worker = null;
  /** @type {{request: Request, resolve: (answer: Answer | null) => void}[]} */
  waiting = [];
  /**
   * The page's live cells, in order.
   * @type {string[]}
   */
  sources = [];
  hasSentSources = false;

  /** Start afresh. That is also the only way to stop a loop, on a host that shares no memory. */
  start() {
    if (location.protocol === "file:") return;
    this.end("starting");
    try {
      this.worker = new Worker(new URL("worker.js", FOLDER), { type: "module" });
    } catch {
      return this.end("failed");
    }
    this.worker.onerror = () => this.end("failed");
    this.worker.onmessage = ({ data }) => {
      if (data === "ready") this.enter("ready");
      else if (data === "failed") this.end("failed");
      else if (data === "crashed") this.recover();
      else this.waiting.shift()?.resolve(JSON.parse(data));
    };
    this.hasSentSources = false;
  }

  /** Wait while Python is starting, and return whether it is ready. */
  async started() {
    while (this.state === "starting") {
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
    }
    return this.state === "ready";
  }

  /**
   * Return the answer, or null if Python ends first. Requests are answered in order.
   * @param {Request} request
   * @returns {Promise<Answer | null>}
   */
  async ask(request) {
    if (!this.worker) return null;
    if (!this.hasSentSources) this.worker.postMessage(JSON.stringify(this.sources));
    this.hasSentSources = true;
    this.worker.postMessage(JSON.stringify(request));
    return new Promise((resolve) => this.waiting.push({ request, resolve }));
  }

  /** After a crash, start again if the reader's code caused it. Our own would only crash again. */
  recover() {
    const request = this.waiting[0]?.request;
    if (request?.source === undefined && !request?.earlier) this.end("failed");
    else this.start();
  }

  /** @param {State} state */
  end(state) {
    this.worker?.terminate();
    this.worker = null;
    for (const { resolve } of this.waiting.splice(0)) resolve(null);
    this.enter(state);
  }

  /** @param {State} state */
  enter(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}
