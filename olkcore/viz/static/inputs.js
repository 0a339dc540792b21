// Sliders and rows of buttons. Python wrote their HTML, and spells their values.
import { clamp, findAll, make } from "./dom.js";

/**
 * A "range" is set to a number, and a "list" to an index.
 * @typedef {object} InputSpec
 * @property {"range" | "list"} kind
 * @property {string} name
 * @property {number} start
 * @property {number} low
 * @property {number} high
 * @property {boolean} log
 * @property {number[]} [values] What each index of a list of numbers stands for.
 */

const PLAY_MILLISECONDS = { range: 6000, stop: 600 };
/** Play counts a slower frame as this long, so that it slows down and skips nothing. */
const LONGEST_FRAME = 100;
/** @type {Record<string, number>} */
const STOP_KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/**
 * @param {number[]} numbers
 * @param {number} wanted
 */
function indexOfNearest(numbers, wanted) {
  const distances = numbers.map((number) => Math.abs(number - wanted));
  return distances.indexOf(Math.min(...distances));
}

export class Input {
  /**
   * While only recorded frames can be shown, the settings that were recorded.
   * @type {number[] | null}
   */
  stops = null;
  /** A run of Play ends when this count changes. */
  pauses = 0;

  /**
   * @param {HTMLElement} row
   * @param {InputSpec} spec
   * @param {() => Promise<void>} changed Settles when the frame is on show.
   */
  constructor(row, spec, changed) {
    this.spec = spec;
    this.setting = spec.start;
    this.changed = changed;
    this.slider = findAll(row, "[type=range]", HTMLInputElement).at(0);
    this.radios = findAll(row, "[type=radio]", HTMLInputElement);
    this.output = row.querySelector("output");
    this.playButton = row.querySelector("button");
    for (const element of [this.slider, this.playButton, ...this.radios]) {
      if (element) element.disabled = false;
    }
    row.addEventListener("input", (event) => {
      this.pause();
      this.setting = this.settingAt(Number(/** @type {HTMLInputElement} */ (event.target).value));
      changed();
    });
    this.slider?.addEventListener("keydown", (event) => this.hop(event));
    this.slider?.addEventListener("keyup", (event) => event.key === "=" && this.openBox());
    this.output?.addEventListener("click", () => this.openBox());
    if (this.output) this.output.title = "Click, or press = on the slider, to type a value";
    this.playButton?.addEventListener("click", () => (this.isPlaying ? this.pause() : this.play()));
  }

  /**
   * Return the setting at a position of the slider's thumb.
   * @param {number} position
   */
  settingAt(position) {
    const { low, high, log } = this.spec;
    if (!log) return position;
    const share = position / Number(this.slider?.max);
    if (share === 0) return low;
    if (share === 1) return high;
    return Number((low * (high / low) ** share).toPrecision(6));
  }

  /**
   * Return the position of the thumb at a setting.
   * @param {number} setting
   */
  positionOf(setting) {
    const { low, high, log } = this.spec;
    if (!log) return setting;
    return (Number(this.slider?.max) * Math.log(setting / low)) / Math.log(high / low);
  }

  /**
   * Take a setting, which may have come from a link. Anything but a number is ignored.
   * @param {unknown} setting
   */
  set(setting) {
    if (typeof setting !== "number") return;
    const { kind, low, high } = this.spec;
    this.setting = clamp(kind === "list" ? Math.round(setting) : setting, low, high);
    if (this.slider) this.slider.value = String(this.positionOf(this.setting));
    else this.radios[this.setting].checked = true;
  }

  reset() {
    this.pause();
    this.set(this.spec.start);
  }

  /** @param {string} text The value of the frame that is on show. */
  show(text) {
    if (this.slider && this.output) this.output.value = this.slider.ariaValueText = text;
  }

  /**
   * Return the index of the stop that is nearest to the thumb.
   * @param {number[]} stops
   */
  nearest(stops) {
    const positions = stops.map((stop) => this.positionOf(stop));
    return indexOfNearest(positions, this.positionOf(this.setting));
  }

  /**
   * Among recorded frames, an arrow key goes straight to the next one.
   * @param {KeyboardEvent} event
   */
  hop(event) {
    if (!this.stops || !(event.key in STOP_KEYS)) return;
    event.preventDefault();
    this.pause();
    this.set(this.stops[this.nearest(this.stops) + STOP_KEYS[event.key]]);
    this.changed();
  }

  /** Put a box for typing in place of the value, until the box loses the focus. */
  openBox() {
    const { slider, output } = this;
    if (!slider || !output || output.hidden) return;
    this.pause();
    const { values } = this.spec;
    const box = make("input", { type: "number", step: "any", ariaLabel: slider.ariaLabel });
    box.valueAsNumber = values?.[this.setting] ?? this.setting;
    box.addEventListener("input", (event) => event.stopPropagation());
    box.addEventListener("change", () => {
      const typed = box.valueAsNumber;
      if (Number.isNaN(typed)) return;
      this.set(values ? indexOfNearest(values, typed) : typed);
      this.changed();
    });
    box.addEventListener("keyup", ({ key }) => /Enter|Escape/.test(key) && slider.focus());
    box.addEventListener("blur", () => {
      box.remove();
      output.hidden = false;
    });
    box.style.width = `${output.offsetWidth}px`;
    output.hidden = true;
    output.after(box);
    box.focus();
    box.select();
  }

  get isPlaying() {
    return this.playButton?.ariaPressed === "true";
  }

  pause() {
    if (this.playButton) this.playButton.ariaPressed = "false";
    this.pauses += 1;
  }

  /** Run to the end of the slider; from its beginning, if the thumb is already there. */
  async play() {
    const { slider, playButton, pauses } = this;
    if (!slider || !playButton) return;
    const first = Number(slider.min);
    const last = Number(slider.max);
    const isList = this.spec.kind === "list";
    const duration = isList ? last * PLAY_MILLISECONDS.stop : PLAY_MILLISECONDS.range;
    let position = slider.valueAsNumber < last ? slider.valueAsNumber : first;
    playButton.ariaPressed = "true";
    while (this.pauses === pauses) {
      const began = performance.now();
      const before = slider.value;
      slider.value = String(position);
      if (position >= last) this.pause();
      if (slider.value !== before) {
        this.setting = this.settingAt(slider.valueAsNumber);
        await this.changed();
      }
      await new Promise(requestAnimationFrame);
      const elapsed = Math.min(performance.now() - began, LONGEST_FRAME);
      position += ((last - first) * elapsed) / duration;
    }
  }
}
