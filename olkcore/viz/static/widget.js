// A figure as an anywidget, whose frames come from the notebook's kernel.
import { make } from "./dom.js";
import { Figure } from "./figure.js";

/**
 * @import {Frame, Mistake} from "./figure.js"
 * @typedef {{view: number, answer: Frame | Mistake}} Reply
 * @typedef {object} Model
 * @property {(name: "markup") => string} get
 * @property {(message: object) => void} send
 * @property {(event: "msg:custom", listener: (reply: Reply) => void) => void} on
 */

/** @param {{model: Model, el: HTMLElement}} widget */
function render({ model, el }) {
  const view = Math.random(); // a widget may be on show twice, and both views hear every reply
  /** @type {(answer: Frame | Mistake) => void} */
  let answered = () => {};
  model.on("msg:custom", (reply) => reply.view === view && answered(reply.answer));

  const root = make("div", { className: "olk-explore", innerHTML: model.get("markup") });
  for (const radio of root.querySelectorAll("[name]")) {
    radio.setAttribute("name", `${radio.getAttribute("name")}${view}`);
  }
  // JupyterLab takes the arrow keys, unless the focused element itself refuses.
  root.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement) target.dataset.lmSuppressShortcuts = "true";
  });
  el.append(root);
  new Figure(root, (settings) => {
    model.send({ view, settings });
    return new Promise((resolve) => (answered = resolve));
  });
}

export default { render };
