// The frames that were drawn while the book was built.
import { Input } from "../../olkcore/viz/static/inputs.js";
import { load } from "./files.js";

/** @import {Figure, Frame, Mistake} from "../../olkcore/viz/static/figure.js" */

export class Recording {
  /** @type {Promise<Frame[]> | null} */
  frames = null;

  /** @param {{url: string, stops: number[][]}} spec Every combination of stops has a frame. */
  constructor({ url, stops }) {
    this.url = url;
    this.stops = stops;
  }

  /** Return the frames, or null if they cannot be had. The next call then tries again. */
  async fetch() {
    try {
      return await (this.frames ??= load(this.url).then(unpack));
    } catch {
      return (this.frames = null);
    }
  }

  /**
   * Return the frame that is nearest to the controls' settings.
   * @param {Figure["controls"]} controls
   * @returns {Promise<Frame | Mistake>}
   */
  async nearest(controls) {
    const frames = await this.fetch();
    if (!frames) return { error: "The picture could not be loaded. Move a control to try again." };
    let index = 0;
    controls.forEach((control, k) => {
      if (control instanceof Input) {
        index = index * this.stops[k].length + control.nearest(this.stops[k]);
      }
    });
    return frames[index];
  }
}

/**
 * @param {string} text JSON, compressed by gzip, in base 64.
 * @returns {Promise<Frame[]>}
 */
function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}
