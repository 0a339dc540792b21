// A panel's plotting area: its coordinates, and what a press on it does to the points.
import { clamp } from "./dom.js";

/**
 * @import {Layer, PointSet} from "./points.js"
 * @typedef {{start: number, end: number, log: boolean}} Scale
 * @typedef {{x: Scale, y: Scale}} Scales
 * @typedef {{left: number, up: number}} Place A position, as shares of the panel.
 */

const REACH_PIXELS = 16; // a press this near to a point takes it
const SLACK_PIXELS = 4; // a press that moves less is a click

/**
 * @param {Scale} scale
 * @param {number} value
 */
function shareOf({ start, end, log }, value) {
  return ((log ? Math.log10(Math.max(value, Number.MIN_VALUE)) : value) - start) / (end - start);
}

/**
 * @param {Scale} scale
 * @param {number} share
 */
function valueAt({ start, end, log }, share) {
  const scaled = start + clamp(share, 0, 1) * (end - start);
  const unit = 10 ** Math.floor(Math.log10(Math.abs(end - start)) - 3);
  const rounded = Math.round(scaled / unit) * unit; // finer than a pixel, and short in a link
  return log ? Number((10 ** scaled).toPrecision(4)) : Number(rounded.toPrecision(12));
}

/** A press goes to the nearest point, whichever set that is in. */
export class Surface {
  /** @type {Layer[]} */
  layers = [];

  /**
   * @param {HTMLElement} plot
   * @param {Scales} scales
   */
  constructor(plot, scales) {
    this.plot = plot;
    this.scales = scales;
    plot.addEventListener("pointerdown", (event) => this.press(event));
  }

  /** @param {Scales} scales Those of a new frame. */
  rescale({ x, y }) {
    if (JSON.stringify({ x, y }) === JSON.stringify(this.scales)) return;
    this.scales = { x, y };
    for (const layer of this.layers) layer.place();
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Place}
   */
  placeOf(x, y) {
    return { left: shareOf(this.scales.x, x), up: shareOf(this.scales.y, y) };
  }

  /**
   * @param {Place} place
   * @returns {[number, number]}
   */
  valuesAt({ left, up }) {
    return [valueAt(this.scales.x, left), valueAt(this.scales.y, up)];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  nearestInside(x, y) {
    const place = this.placeOf(x, y);
    const isInside = [place.left, place.up].every((share) => Math.abs(share - 0.5) <= 0.501);
    return isInside ? [x, y] : this.valuesAt(place);
  }

  /**
   * @param {PointerEvent} event
   * @returns {Place}
   */
  placeUnder({ clientX, clientY }) {
    const box = this.plot.getBoundingClientRect();
    return { left: (clientX - box.left) / box.width, up: (box.bottom - clientY) / box.height };
  }

  /**
   * Return the point nearest to a place, and its distance in pixels.
   * @param {Layer[]} layers
   * @param {Place} place
   */
  nearest(layers, { left, up }) {
    const { width, height } = this.plot.getBoundingClientRect();
    const candidates = layers.flatMap((layer) =>
      layer.points.setting.map(([x, y], k) => {
        const at = this.placeOf(x, y);
        return {
          layer,
          k,
          at,
          pixels: Math.hypot(width * (at.left - left), height * (at.up - up)),
        };
      }),
    );
    return candidates.reduce((best, other) => (other.pixels < best.pixels ? other : best));
  }

  /** @param {PointerEvent} event */
  press(event) {
    const layers = this.layers.filter((layer) => layer.points.enabled);
    if (!layers.length || event.button !== 0 || !event.isPrimary) return;
    const pressed = this.placeUnder(event);
    const { layer, k, at, pixels } = this.nearest(layers, pressed);
    const { points } = layer;
    const isOnHandle = event.target instanceof HTMLButtonElement;
    const isOnPoint = isOnHandle || pixels <= REACH_PIXELS;
    const isAlone = layers.length === 1 && points.setting.length === 1;
    const adder = layers.find((other) => other.points.spec.add);

    if (points.spec.move === "y") {
      const stroke = this.stroke(points, pressed);
      this.follow(event, stroke, () => stroke(pressed));
    } else if (isOnPoint) {
      points.chosen = k;
      const drag = (/** @type {Place} */ { left, up }) => {
        const place = { left: at.left + left - pressed.left, up: at.up + up - pressed.up };
        points.move(k, this.valuesAt(place));
        points.update();
      };
      this.follow(event, points.spec.move ? drag : null, () => points.toggle());
    } else if (adder) {
      this.follow(event, null, () => adder.points.add(this.valuesAt(pressed)));
    } else if (isAlone) {
      const jump = (/** @type {Place} */ place) => {
        points.move(0, this.valuesAt(place));
        points.update();
      };
      this.follow(event, event.pointerType === "touch" ? null : jump, () => jump(pressed));
    } else {
      return;
    }
    event.preventDefault(); // or the browser would select text, and focus the topmost handle
    layer.handles[points.chosen].focus({ preventScroll: true, focusVisible: false });
  }

  /**
   * Return a function that sets the height of each point that a stroke passes.
   * A stroke that stays by one point moves that point.
   * @param {PointSet} points
   * @param {Place} from
   */
  stroke(points, from) {
    const lefts = points.setting.map(([x, y]) => this.placeOf(x, y).left);
    const nearestTo = (/** @type {Place} */ place) => {
      const distances = lefts.map((left) => Math.abs(left - place.left));
      return distances.indexOf(Math.min(...distances));
    };
    points.chosen = nearestTo(from);
    let hasLeft = false;
    return (/** @type {Place} */ to) => {
      if (!hasLeft) points.move(points.chosen, this.valuesAt(from));
      hasLeft ||= nearestTo(to) !== points.chosen;
      const isAtAnEnd = to.left <= lefts[0] || to.left >= lefts[lefts.length - 1];
      if (!hasLeft || isAtAnEnd) points.move(nearestTo(to), this.valuesAt(to));
      lefts.forEach((left, k) => {
        const share = (left - from.left) / (to.left - from.left);
        const up = from.up + share * (to.up - from.up);
        if (0 <= share && share <= 1) points.move(k, this.valuesAt({ left, up }));
      });
      points.update();
      from = to;
    };
  }

  /**
   * Follow a press until it ends, as a drag or as a click.
   * @param {PointerEvent} press
   * @param {((place: Place) => void) | null} dragged
   * @param {() => void} clicked
   */
  follow(press, dragged, clicked) {
    const gesture = new AbortController();
    const options = { signal: gesture.signal };
    let hasMoved = false;
    const onMove = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== press.pointerId) return;
      const pixels = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
      hasMoved ||= pixels > SLACK_PIXELS;
      if (hasMoved) dragged?.(this.placeUnder(event));
    };
    const onEnd = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== press.pointerId) return;
      gesture.abort();
      if (!hasMoved && event.type === "pointerup") clicked();
    };
    this.plot.setPointerCapture(press.pointerId);
    this.plot.addEventListener("pointermove", onMove, options);
    this.plot.addEventListener("pointerup", onEnd, options);
    this.plot.addEventListener("pointercancel", onEnd, options);
  }
}
