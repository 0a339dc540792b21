// What the pages need beyond CSS. It runs in the head, to set the theme before anything is drawn.

(() => {
  "use strict";

  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

  /** @param {string} selector */
  function all(selector) {
    return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  }

  function systemTheme() {
    return systemIsDark.matches ? "dark" : "light";
  }

  /** @param {string} theme */
  function showTheme(theme) {
    root.dataset.theme = theme;
    for (const button of all(".olk-theme")) {
      button.hidden = false;
      button.ariaPressed = String(theme === "dark");
    }
  }

  function restoreTheme() {
    let mode = null;
    try {
      mode = localStorage.getItem("mode");
    } catch {
      // The reader has blocked storage.
    }
    showTheme(mode === "light" || mode === "dark" ? mode : systemTheme());
  }

  /** Switching back to the system's theme follows the system again. */
  function switchTheme() {
    const theme = root.dataset.theme === "dark" ? "light" : "dark";
    showTheme(theme);
    try {
      localStorage.setItem("mode", theme === systemTheme() ? "auto" : theme);
    } catch {
      // The choice then holds for this page only.
    }
  }

  /**
   * Whether a table's sentences are squeezed into narrow columns, or pushed out of sight.
   * @param {HTMLTableElement} table
   */
  function isCramped(table) {
    const edge = table.parentElement?.getBoundingClientRect().right ?? Infinity;
    return [...table.querySelectorAll("td")].some((cell) => {
      const box = cell.getBoundingClientRect();
      const length = cell.textContent.length;
      return (length > 40 && box.width < 150) || (length > 20 && box.right > edge + 1);
    });
  }

  /**
   * Give each cell a copy of its column's heading, which shows when the rows are stacked.
   * @param {HTMLTableElement} table
   */
  function labelCells(table) {
    if (table.querySelector(".olk-heading")) return;
    for (const cell of table.querySelectorAll("td")) {
      cell.classList.toggle("olk-empty", !cell.textContent.trim());
      const label = document.createElement("span");
      label.className = "olk-heading";
      label.append(...(table.rows[0].cells[cell.cellIndex]?.cloneNode(true).childNodes ?? []));
      const value = document.createElement("div");
      value.append(...cell.childNodes);
      cell.append(label, value);
    }
  }

  function stackCrampedTables() {
    const tables = /** @type {HTMLTableElement[]} */ (all("article table:has(thead)"));
    const shown = tables.filter((table) => table.checkVisibility());
    for (const table of shown) table.classList.remove("olk-stacked");
    for (const table of shown.filter(isCramped)) {
      labelCells(table);
      table.classList.add("olk-stacked");
    }
  }

  /** Whatever scrolls sideways, and nothing else, takes the keyboard's focus. */
  function markScrollers() {
    const boxes = all(".olk-scroll, .highlight pre, .text_html:has(table)");
    const shown = boxes.filter((box) => box.checkVisibility());
    const wide = shown.filter((box) => box.scrollWidth > box.clientWidth);
    for (const box of shown) {
      if (wide.includes(box)) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    }
  }

  /** A formula cannot break, so one that is longer than a line gets a line that scrolls. */
  function setLongFormulasApart() {
    const formulas = all("article p > :is(.math, .olk-unbroken)");
    const long = formulas.filter((formula) => {
      const line = formula.parentElement?.clientWidth ?? Infinity;
      return formula.checkVisibility() && Math.max(formula.offsetWidth, formula.scrollWidth) > line;
    });
    for (const formula of formulas) {
      formula.classList.toggle("olk-scroll", long.includes(formula));
      formula.removeAttribute("tabindex");
    }
  }

  function fitToColumn() {
    setLongFormulasApart();
    stackCrampedTables();
    markScrollers();
  }

  /** Mark, in the contents, the last section to have passed the top third of the window. */
  function markCurrentSection() {
    const links = /** @type {HTMLAnchorElement[]} */ (all("#olk-contents li li a"));
    const passed = links.filter((link) => {
      const section = document.getElementById(link.hash.slice(1));
      return section && section.getBoundingClientRect().top < innerHeight / 3;
    });
    for (const link of links) link.ariaCurrent = link === passed.at(-1) ? "location" : null;
  }

  /** @param {MouseEvent} event */
  function closeDrawerAfterChoice({ target }) {
    if (!(target instanceof Element) || !target.closest("a")) return;
    for (const drawer of all(".olk-side:popover-open")) drawer.hidePopover();
  }

  function start() {
    restoreTheme();
    for (const button of all(".olk-theme")) button.addEventListener("click", switchTheme);
    for (const list of all("#olk-chapters")) {
      const link = list.querySelector("a.current");
      link?.setAttribute("aria-current", "page");
      if (link instanceof HTMLElement) list.scrollTop = link.offsetTop - 0.8 * innerHeight;
    }

    let width = innerWidth; // a phone also resizes when its address bar slides away
    addEventListener("resize", () => {
      if (innerWidth !== width) fitToColumn();
      width = innerWidth;
    });
    document.fonts.addEventListener("loadingdone", fitToColumn);
    document.addEventListener("toggle", fitToColumn, { capture: true });
    fitToColumn();
  }

  restoreTheme();
  systemIsDark.addEventListener("change", restoreTheme);
  addEventListener("DOMContentLoaded", start);
  addEventListener("click", closeDrawerAfterChoice);
  addEventListener("scroll", markCurrentSection, { passive: true });
})();
