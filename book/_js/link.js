// A figure's settings in an address, such as ?figure=fig-loss&theta=0.3#fig-loss.

/** @import {Figure} from "../../olkcore/viz/static/figure.js" */

/**
 * Return the address that restores a figure. It holds settings, and never code.
 * @param {string} id
 * @param {Figure} figure
 */
export function linkTo(id, figure) {
  const query = new URLSearchParams({ figure: id });
  for (const { spec, setting } of figure.controls) {
    const text = JSON.stringify(setting);
    if (text !== JSON.stringify(spec.start)) query.append(spec.name, text);
  }
  const url = new URL(location.href);
  url.search = query.toString().replace(/%(2C|5B|5D)/g, decodeURIComponent);
  url.hash = id;
  return url.href;
}

/**
 * Take the settings in the page's address, if they are this figure's. Return whether they are.
 * @param {string} id
 * @param {Figure} figure
 */
export function restore(id, figure) {
  const query = new URLSearchParams(location.search);
  if (query.get("figure") !== id) return false;
  for (const control of figure.controls) {
    try {
      control.set(JSON.parse(query.get(control.spec.name) ?? "null"));
    } catch {
      // A link that was cut short leaves this control at its start.
    }
  }
  return true;
}
