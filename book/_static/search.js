// The search page. Its text comes from book/_ext/olksearch.py, and its stemmer from Sphinx.

(() => {
  "use strict";

  /**
   * @typedef {{anchor: string, title: string, passages: string[]}} Section
   * @typedef {{url: string, sections: Section[]}} Page
   * @typedef {{page: Page, section: Section, passage: string, score: number}} Result
   * @typedef {{olkPages: Page[], Stemmer: new () => {stemWord(word: string): string}}} Loaded
   */

  const { olkPages, Stemmer } = /** @type {Window & typeof globalThis & Loaded} */ (window);
  const field = /** @type {HTMLInputElement} */ (document.querySelector("#search-words"));
  const status = /** @type {HTMLElement} */ (document.querySelector("#search-results p"));
  const list = /** @type {HTMLElement} */ (document.querySelector("#search-results ul"));
  const LETTER = "[\\p{L}\\p{N}]";
  const EXCERPT_LENGTH = 240;

  /**
   * A pattern for the words that share this one's stem.
   * @param {string} word
   */
  function wordPattern(word) {
    let stem = new Stemmer().stemWord(word);
    while (!word.startsWith(stem)) stem = stem.slice(0, -1); // "noisy" has the stem "noisi"
    return `(?<!${LETTER})${stem}${LETTER}*`;
  }

  /**
   * The sections that hold every word, best first. Words count for more in a title or in a row.
   * @param {string[]} patterns
   */
  function find(patterns) {
    const words = patterns.map((pattern) => new RegExp(pattern, "iu"));
    const phrase = new RegExp(patterns.join("[\\s_.-]+"), "iu");
    /** @param {string} text */
    const rate = (text) => words.filter((word) => word.test(text)).length + +phrase.test(text);

    /** @type {Result[]} */
    const results = [];
    for (const page of olkPages) {
      for (const section of page.sections) {
        const text = [section.title, ...section.passages].join("\n");
        if (!words.every((word) => word.test(text))) continue;
        const rates = section.passages.map(rate);
        const best = Math.max(0, ...rates);
        const passage = section.passages[rates.indexOf(best)] ?? "";
        const mentions = rates.filter(Boolean).length;
        const score = 2 * rate(section.title) + best + mentions / (mentions + 1);
        results.push({ page, section, passage, score });
      }
    }
    return results.sort((first, second) => second.score - first.score);
  }

  /**
   * The part of a passage around its first match, cut between words.
   * @param {string} passage
   * @param {RegExp} anyWord
   */
  function shorten(passage, anyWord) {
    const start = passage.lastIndexOf(" ", passage.search(anyWord) - EXCERPT_LENGTH / 3);
    const rest = start > 0 ? `…${passage.slice(start)}` : passage;
    const end = rest.indexOf(" ", EXCERPT_LENGTH);
    return end > 0 ? `${rest.slice(0, end)} …` : rest;
  }

  /**
   * @param {Result} result
   * @param {RegExp} anyWord  captures its match
   */
  function describe({ page, section, passage }, anyWord) {
    const chapter = document.createElement("small");
    chapter.textContent = page.sections[0].title;
    const link = document.createElement("a");
    link.href = `${page.url}#${section.anchor}`;
    link.textContent = section.title;
    const excerpt = document.createElement("p");
    excerpt.className = "context";
    for (const [index, text] of shorten(passage, anyWord).split(anyWord).entries()) {
      const piece = document.createElement(index % 2 ? "mark" : "span");
      piece.textContent = text;
      excerpt.append(piece);
    }
    const item = document.createElement("li");
    item.append(chapter, link, excerpt);
    return item;
  }

  function search() {
    const words = field.value.toLowerCase().match(new RegExp(`${LETTER}+`, "gu"));
    list.replaceChildren();
    status.textContent = "";
    if (!words) return;
    const patterns = words.map(wordPattern);
    const anyWord = new RegExp(`(${patterns.join("|")})`, "iu");
    const results = find(patterns);
    list.append(...results.map((result) => describe(result, anyWord)));
    const count = results.length;
    status.textContent = `${count || "No"} ${count === 1 ? "result" : "results"}.`;
  }

  field.value = new URLSearchParams(location.search).get("q") ?? "";
  field.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: field.value })}`);
    search();
  });
  search();
})();
