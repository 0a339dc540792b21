// Where the site's own files are, whatever path it is served under, and how to load them.
import { make } from "../../olkcore/viz/static/dom.js";

/** The folder of this script. */
export const FOLDER = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src);

/**
 * Run a script, and return what it stored in `document.currentScript.result`.
 * Unlike fetch() and import(), this works from file://.
 * @param {URL | string} url
 * @returns {Promise<any>}
 */
export function load(url) {
  return new Promise((resolve, reject) => {
    const script = make("script", { src: String(url) });
    script.onload = () => resolve(Reflect.get(script, "result"));
    script.onerror = () => reject(new Error(`${url} could not be loaded.`));
    document.head.append(script);
  });
}
