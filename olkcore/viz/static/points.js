// Handles over the points that Python draws, for mouse, touch and keyboard.
import { clamp, findAll, make } from "./dom.js";

/**
 * @import {Surface} from "./surface.js"
 * @typedef {[x: number, y: number, label: number, marked: number]} Point
 */
/**
 * @typedef {object} PointsSpec
 * @property {"points"} kind
 * @property {string} name
 * @property {string} label
 * @property {Point[]} start
 * @property {"flip" | "mark" | ""} click
 * @property {"xy" | "x" | "y" | ""} move
 * @property {boolean} add
 * @property {number} most
 * @property {number[]} panels
 */

const FEWEST_POINTS = 2; // that a reader may leave
const FEW_POINTS = 12; // up to this many have their handles always on show
const KEY_STEP = 0.02; // of the panel
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const NEIGHBOURS = { n: 1, N: 1, PageDown: 1, p: -1, P: -1, PageUp: -1 };

/** The points of one control, which may be on show in several panels. */
export class PointSet {
  chosen = 0;
  enabled = true;

  /**
   * @param {HTMLElement} row
   * @param {PointsSpec} spec
   * @param {Surface[]} surfaces One for each panel of the figure.
   * @param {() => void} changed
   */
  constructor(row, spec, surfaces, changed) {
    this.row = row;
    this.spec = spec;
    this.changed = changed;
    this.setting = structuredClone(spec.start);
    this.layers = spec.panels.map((panel) => new Layer(this, surfaces[panel]));
    row.querySelector("[data-does=add]")?.addEventListener("click", () => {
      this.add(this.layers[0].surface.valuesAt({ left: 0.5, up: 0.5 }));
      this.layers[0].focus();
    });
    row.querySelector("[data-does=remove]")?.addEventListener("click", () => this.remove());
    this.place();
  }

  /**
   * Take points that may have come from a link. Any that the reader could not make are ignored.
   * @param {unknown} setting
   */
  set(setting) {
    const { start, add, most } = this.spec;
    if (!Array.isArray(setting)) return;
    const count = setting.length;
    if (count !== start.length && !(add && FEWEST_POINTS <= count && count <= most)) return;
    if (!setting.every((point) => point?.length === 4 && [...point].every(Number.isFinite))) return;
    this.setting = setting.map(
      /** @returns {Point} */ ([x, y, label, marked], k) => {
        const first = start[k] ?? start[0];
        const [newX, newY] = this.layers[0].surface.nearestInside(x, y);
        const mayMove = (/** @type {string} */ axis) => add || this.spec.move.includes(axis);
        return [
          x !== first[0] && mayMove("x") ? newX : first[0],
          y !== first[1] && mayMove("y") ? newY : first[1],
          label > 0 ? 1 : -1,
          marked ? 1 : 0,
        ];
      },
    );
    this.place();
  }

  reset() {
    this.setting = structuredClone(this.spec.start);
    this.place();
  }

  /** Put the handles where the points are. */
  place() {
    const count = this.setting.length;
    this.chosen = Math.min(this.chosen, count - 1);
    for (const layer of this.layers) layer.place();
    for (const radio of findAll(this.row, "input", HTMLInputElement)) {
      radio.disabled = !this.enabled;
    }
    for (const button of findAll(this.row, "button", HTMLButtonElement)) {
      const isPossible =
        button.dataset.does === "add" ? count < this.spec.most : count > FEWEST_POINTS;
      button.disabled = !this.enabled || !isPossible;
    }
  }

  update() {
    this.place();
    this.changed();
  }

  /**
   * @param {number} k
   * @param {[number, number]} values
   */
  move(k, [x, y]) {
    if (this.spec.move.includes("x")) this.setting[k][0] = x;
    if (this.spec.move.includes("y")) this.setting[k][1] = y;
  }

  /** Flip or mark the chosen point. */
  toggle() {
    const point = this.setting[this.chosen];
    if (this.spec.click === "flip") point[2] = -point[2];
    if (this.spec.click === "mark") point[3] = 1 - point[3];
    this.update();
  }

  /** @param {[number, number]} values */
  add([x, y]) {
    if (this.setting.length >= this.spec.most) return;
    const label = this.row.querySelector("input[value='1']:checked") ? -1 : 1;
    this.chosen = this.setting.push([x, y, label, 0]) - 1;
    this.update();
  }

  remove() {
    if (!this.spec.add || this.setting.length <= FEWEST_POINTS) return;
    this.setting.splice(this.chosen, 1);
    this.update();
  }
}

/** The handles of one set of points in one panel. They are one stop for the Tab key. */
export class Layer {
  /** @type {HTMLButtonElement[]} */
  handles = [];

  /**
   * @param {PointSet} points
   * @param {Surface} surface
   */
  constructor(points, surface) {
    this.points = points;
    this.surface = surface;
    this.element = make("div", { className: "olk-handles" });
    this.element.dataset.move = points.spec.move;
    this.element.classList.toggle("olk-few", points.setting.length <= FEW_POINTS);
    this.element.classList.toggle("olk-removable", points.spec.add);
    this.element.append(make("span", { className: "olk-keys", textContent: this.keys() }));
    this.element.addEventListener("keydown", (event) => this.press(event));
    surface.plot.append(this.element);
    surface.layers.push(this);
  }

  /** Return the help that shows while the keyboard is on a point. */
  keys() {
    const { start, move, click, add } = this.points.spec;
    const help = [];
    if (move) help.push("Arrows move the point, faster with Shift.");
    if (click) help.push(`Enter ${click}s it.`);
    if (add) help.push("Delete removes it.");
    if (add || start.length > 1) help.push("N and P choose the next and the previous.");
    return help.join(" ");
  }

  place() {
    const { setting, spec, chosen, enabled } = this.points;
    this.element.hidden = !enabled;
    while (this.handles.length > setting.length) this.handles.pop()?.remove();
    while (this.handles.length < setting.length) this.handles.push(this.makeHandle());
    setting.forEach(([x, y, label, marked], k) => {
      const handle = this.handles[k];
      const { left, up } = this.surface.placeOf(x, y);
      const state = { flip: `, label ${label}`, mark: marked ? ", marked" : "", "": "" };
      const at = `${Number(x.toPrecision(3))}, ${Number(y.toPrecision(3))}`;
      handle.style.left = `${100 * clamp(left, 0, 1)}%`;
      handle.style.top = `${100 * clamp(1 - up, 0, 1)}%`;
      handle.tabIndex = k === chosen ? 0 : -1;
      handle.ariaLabel = `${spec.label}: point ${k + 1} of ${setting.length}, at ${at}${state[spec.click]}`;
    });
  }

  makeHandle() {
    const k = this.handles.length;
    const handle = make("button", { type: "button", className: "olk-point" });
    handle.addEventListener("focus", () => {
      this.points.chosen = k;
      this.points.place();
    });
    handle.addEventListener("click", (event) => {
      if (event.detail > 0) return; // a pointer's click, which the surface has dealt with
      this.points.chosen = k;
      this.points.toggle();
    });
    return this.element.appendChild(handle);
  }

  focus() {
    this.handles[this.points.chosen].focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { points, surface } = this;
    const count = points.setting.length;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const [x, y] = points.setting[points.chosen];
      const { left, up } = surface.placeOf(x, y);
      const step = event.shiftKey ? 5 * KEY_STEP : KEY_STEP;
      const [across, upwards] = ARROWS[event.key];
      const [newX, newY] = surface.valuesAt({
        left: left + step * across,
        up: up + step * upwards,
      });
      points.move(points.chosen, across ? [newX, y] : [x, newY]);
      points.update();
    } else if (event.key in NEIGHBOURS) {
      points.chosen = (points.chosen + NEIGHBOURS[event.key] + count) % count;
    } else if (event.key === "Delete" || event.key === "Backspace") {
      points.remove();
    } else if (event.key === "Enter") {
      points.toggle();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    this.focus();
  }
}
