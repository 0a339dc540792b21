// Fetches a widget's frames from its kernel, even while "Run All" keeps that busy.

/**
 * @import {Frame, Mistake} from "./figure.js"
 * @typedef {{header: {msg_type: string}, content: {text?: string, data?: any}}} Message
 * @typedef {object} Kernel JupyterLab's connection. Other programs have none, or another kind.
 * @property {boolean} [supportsSubshells]
 * @property {string} clientId
 * @property {(content: {code: string}) => Promise<unknown>} requestIsComplete
 * @property {(content: object) => {done: Promise<{content: {subshell_id: string}}>}} requestCreateSubshell
 * @property {(content: {subshell_id: string}) => unknown} requestDeleteSubshell
 * @property {(target: string) => {commId: string, onClose: (message: Message) => void}} createComm
 * @property {(message: object) => {onIOPub: (message: Message) => void, done: Promise<unknown>}} sendShellMessage
 * @typedef {object} Model
 * @property {(name: "markup" | "target") => string} get
 * @property {(message: object, callbacks: object) => void} send
 * @property {(event: "msg:custom", listener: (reply: any) => void) => void} on
 * @property {{kernel?: Kernel | null}} [widget_manager]
 */

/**
 * A widget's message waits behind every cell that is queued. Until those have run, our requests
 * go to a subshell, which is a thread of the kernel. Afterwards they take the usual way, where
 * the reader can interrupt them.
 */
export class Courier {
  view = Math.random(); // a widget may be on show twice, and both views hear every reply
  /** @type {(answer: Frame | Mistake) => void} */
  answered = () => {};
  /** @type {Promise<string> | null} */
  subshell = null;
  /** @type {Promise<unknown>} */
  handled = Promise.resolve();

  /**
   * @param {Model} model
   * @param {(message: Message) => void} heard Is given what the kernel prints meanwhile.
   */
  constructor(model, heard) {
    this.model = model;
    this.heard = heard;
    model.on("msg:custom", (reply) => reply.view === this.view && this.answered(reply.answer));
    const kernel = model.widget_manager?.kernel;
    this.busyKernel = kernel?.supportsSubshells ? kernel : null;
    // Any request will do: it is answered when the queue ahead of it is empty.
    this.busyKernel
      ?.requestIsComplete({ code: "" })
      .then(() => this.closeSubshell())
      .catch(() => (this.busyKernel = null));
  }

  /**
   * @param {unknown[]} settings
   * @returns {Promise<Frame | Mistake>} It is rejected if the kernel has gone.
   */
  fetch(settings) {
    return new Promise((resolve, reject) => {
      this.answered = resolve;
      if (this.busyKernel) {
        this.handled = this.askSubshell(this.busyKernel, settings).catch(reject);
      } else {
        this.model.send({ view: this.view, settings }, { iopub: { output: this.heard } });
      }
    });
  }

  /**
   * The kernel would pass a message on the widget's own comm back to the busy shell. So the
   * request opens a new comm, and the kernel closes that with the answer.
   * @param {Kernel} kernel
   * @param {unknown[]} settings
   */
  async askSubshell(kernel, settings) {
    this.subshell ??= kernel.requestCreateSubshell({}).done.then((r) => r.content.subshell_id);
    const target = this.model.get("target");
    const comm = kernel.createComm(target);
    comm.onClose = ({ content }) => this.answered(content.data);
    const request = kernel.sendShellMessage({
      channel: "shell",
      header: {
        msg_id: comm.commId,
        msg_type: "comm_open",
        session: kernel.clientId,
        subshell_id: await this.subshell,
        date: new Date().toISOString(),
        username: "",
        version: "5.3",
      },
      parent_header: {},
      metadata: {},
      content: { comm_id: comm.commId, target_name: target, data: { settings } },
      buffers: [],
    });
    request.onIOPub = this.heard;
    await request.done;
  }

  async closeSubshell() {
    const kernel = this.busyKernel;
    this.busyKernel = null;
    await this.handled;
    if (this.subshell) kernel?.requestDeleteSubshell({ subshell_id: await this.subshell });
  }
}
