// Carries a widget's messages to its kernel, even while "Run all" keeps that busy.

/**
 * @typedef {{header: {msg_type: string}, content: {text?: string}}} Message
 * @typedef {object} Kernel JupyterLab's connection. Other programs have none, or another kind.
 * @property {boolean} [supportsSubshells]
 * @property {string} clientId
 * @property {(content: {code: string}) => Promise<unknown>} requestIsComplete
 * @property {(content: object) => {done: Promise<{content: {subshell_id: string}}>}} requestCreateSubshell
 * @property {(content: {subshell_id: string}) => unknown} requestDeleteSubshell
 * @property {(message: object) => {onIOPub: (message: Message) => void, done: Promise<unknown>}} sendShellMessage
 * @typedef {object} Model
 * @property {(name: "markup" | "comm_id") => string} get
 * @property {(message: object, callbacks: object) => void} send
 * @property {(event: "msg:custom", listener: (reply: any) => void) => void} on
 * @property {{kernel?: Kernel | null}} [widget_manager]
 */

/**
 * A widget's message normally waits behind every cell that is queued. Until those have run, ours
 * go to a subshell, which is a thread of the kernel. Afterwards they take the usual way, where
 * the reader can interrupt them.
 */
export class Courier {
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
    const kernel = model.widget_manager?.kernel;
    this.busyKernel = kernel?.supportsSubshells ? kernel : null;
    // Any request will do: it is answered when the queue ahead of it is empty.
    this.busyKernel
      ?.requestIsComplete({ code: "" })
      .then(() => this.closeSubshell())
      .catch(() => (this.busyKernel = null));
  }

  /** @param {object} content */
  async send(content) {
    const kernel = this.busyKernel;
    if (!kernel) return this.model.send(content, { iopub: { output: this.heard } });
    this.handled = this.sendToSubshell(kernel, content);
    await this.handled;
  }

  /**
   * @param {Kernel} kernel
   * @param {object} content
   */
  async sendToSubshell(kernel, content) {
    this.subshell ??= kernel.requestCreateSubshell({}).done.then((r) => r.content.subshell_id);
    const request = kernel.sendShellMessage({
      channel: "shell",
      header: {
        msg_id: `olk-${Math.random()}`,
        msg_type: "comm_msg",
        session: kernel.clientId,
        subshell_id: await this.subshell,
        date: new Date().toISOString(),
        username: "",
        version: "5.3",
      },
      parent_header: {},
      metadata: {},
      content: { comm_id: this.model.get("comm_id"), data: { method: "custom", content } },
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
