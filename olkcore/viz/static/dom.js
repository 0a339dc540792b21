// Typed ways to find, make and update elements.

/**
 * Return the first match, which must exist.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(root, selector, type) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The figure has no ${selector}.`);
  return element;
}

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
export function findAll(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((found) =>
    found instanceof type ? [found] : [],
  );
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 */
export function makeButton(text, onclick) {
  return make("button", { type: "button", textContent: text, onclick });
}

/**
 * Give an element the children of another, but keep each old child that can be made to match.
 * The browser then styles and lays out only what has changed.
 * @param {Element} element
 * @param {Element} model Its children may be taken from it.
 */
export function copyChildren(element, model) {
  const olds = [...element.childNodes];
  const wanted = [...model.childNodes];
  for (const extra of olds.slice(wanted.length)) extra.remove();
  wanted.forEach((child, k) => {
    const old = olds[k];
    if (!old) {
      element.append(child);
    } else if (old instanceof Element && child instanceof Element && areAlike(old, child)) {
      for (const { name, value } of child.attributes) {
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      }
      copyChildren(old, child);
    } else if (!old.isEqualNode(child)) {
      old.replaceWith(child);
    }
  });
}

/**
 * @param {Element} one
 * @param {Element} other
 */
function areAlike(one, other) {
  const sameNames = one.getAttributeNames().join() === other.getAttributeNames().join();
  return sameNames && one.tagName === other.tagName;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
