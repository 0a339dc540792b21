// A figure in a page or a notebook: it sends the controls' settings away, and shows the answer.
import { copyChildren, find, findAll, make, makeButton } from "./dom.js";
import { Input } from "./inputs.js";
import { PointSet } from "./points.js";
import { Surface } from "./surface.js";

/**
 * @import {InputSpec} from "./inputs.js"
 * @import {PointsSpec} from "./points.js"
 * @import {Scales} from "./surface.js"
 * @typedef {Scales & {kind: string, style: string, stage: string, drawing: string}} Panel
 * @typedef {{panels: Panel[], readout: string, texts: string[]}} Frame
 * @typedef {{error: string, line?: number | null}} Mistake
 * @typedef {(settings: unknown[]) => Promise<Frame | Mistake>} Draw
 */

export class Figure {
  /** @type {(Input | PointSet)[]} */
  controls = [];
  /** @type {Surface[]} */
  surfaces = [];
  /** @type {Frame | null} */
  shown = null;
  /** @type {Promise<void> | null} */
  drawing = null;
  isStale = false;

  /**
   * @param {HTMLElement} root Holds the markup that Python wrote.
   * @param {Draw} draw
   */
  constructor(root, draw) {
    this.root = root;
    this.draw = draw;
    this.body = find(root, ".olk-figure", HTMLElement);
    this.resetButton = makeButton("Reset", () => this.reset());
    this.tools = make("div", { className: "olk-actions" });
    this.tools.append(this.resetButton);
    this.error = make("div", { className: "olk-error", role: "alert" });
    root.append(this.tools, this.error);
    this.connect();
  }

  /** Bring the controls in the markup to life. */
  connect() {
    /** @type {{controls: (InputSpec | PointsSpec)[], scales: Scales[]}} */
    const { controls, scales } = JSON.parse(this.body.dataset.spec ?? "");
    const rows = findAll(this.body, ".olk-control", HTMLElement);
    const plots = findAll(this.body, ".olk-plot", HTMLElement);
    const changed = () => this.redraw();
    this.surfaces = plots.map((plot, k) => new Surface(plot, scales[k]));
    this.controls = controls.map((spec, k) =>
      spec.kind === "points"
        ? new PointSet(rows[k], spec, this.surfaces, changed)
        : new Input(rows[k], spec, changed),
    );
    this.resetButton.hidden = !controls.length;
    this.shown = null;
  }

  /**
   * Become another figure. Each control that is still the same keeps its setting.
   * @param {string} markup
   */
  replace(markup) {
    const before = new Map(this.controls.map((c) => [JSON.stringify(c.spec), c.setting]));
    for (const control of this.controls) control.reset(); // which stops one that is playing
    this.body.outerHTML = markup;
    this.body = find(this.root, ".olk-figure", HTMLElement);
    this.connect();
    for (const control of this.controls) control.set(before.get(JSON.stringify(control.spec)));
    return this.redraw();
  }

  reset() {
    for (const control of this.controls) control.reset();
    return this.redraw();
  }

  /** One request is in flight at a time, with the newest settings, so no queue can build up. */
  redraw() {
    this.isStale = true;
    this.drawing ??= this.drawUntilFresh();
    return this.drawing;
  }

  async drawUntilFresh() {
    this.root.ariaBusy = "true";
    while (this.isStale) {
      this.isStale = false;
      const { body } = this;
      const answer = await this.draw(this.controls.map((control) => control.setting));
      if (body !== this.body) continue;
      this.error.textContent = "error" in answer ? answer.error : "";
      if ("panels" in answer) this.show(answer);
    }
    this.root.ariaBusy = "false";
    this.drawing = null;
  }

  /** @param {Frame} frame */
  show(frame) {
    findAll(this.body, ".olk-panel", HTMLElement).forEach((element, k) => {
      const panel = frame.panels[k];
      const before = this.shown?.panels[k];
      if (panel.kind !== before?.kind) element.dataset.kind = panel.kind;
      if (panel.style !== before?.style) element.style.cssText = panel.style;
      for (const part of /** @type {const} */ (["stage", "drawing"])) {
        if (panel[part] === before?.[part]) continue;
        const model = make("div", { innerHTML: panel[part] });
        copyChildren(find(element, `.olk-${part}`, HTMLElement), model);
      }
      this.surfaces[k].rescale(panel);
    });
    if (frame.readout !== this.shown?.readout) {
      find(this.body, ".olk-readout", HTMLElement).innerHTML = frame.readout;
    }
    this.controls.forEach((control, k) => control instanceof Input && control.show(frame.texts[k]));
    this.shown = frame;
  }
}
