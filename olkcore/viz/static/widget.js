// A figure as an anywidget, whose frames come from the notebook's kernel.
import { make } from "./dom.js";
import { Figure } from "./figure.js";
import { Courier } from "./kernel.js";

/** @import {Model} from "./kernel.js" */

const GONE = "The kernel that drew this figure has stopped. Run the notebook again.";
const MOST_SAID = 5000; // characters

/** @param {{model: Model, el: HTMLElement}} widget */
function render({ model, el }) {
  // What a frame prints, and its warnings, would otherwise go to JupyterLab's log.
  const said = make("pre", { className: "olk-said" });
  const courier = new Courier(model, ({ header, content }) => {
    if (header.msg_type !== "stream") return;
    said.textContent = `${said.textContent}${content.text}`.slice(0, MOST_SAID);
  });

  const root = make("div", { className: "olk-explore", innerHTML: model.get("markup") });
  for (const radio of root.querySelectorAll("[name]")) {
    radio.setAttribute("name", `${radio.getAttribute("name")}${courier.view}`);
  }
  // JupyterLab takes the arrow keys, unless the focused element itself refuses.
  root.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement) target.dataset.lmSuppressShortcuts = "true";
  });
  el.append(root);
  new Figure(root, (settings) => {
    said.textContent = "";
    return courier.fetch(settings).catch(() => ({ error: GONE }));
  });
  root.append(said);
}

export default { render };
