// CodeMirror, set up for a cell of Python. It is bundled apart, and loaded when first asked for.
import { autocompletion } from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { EditorView, basicSetup } from "codemirror";

/** @import {Mistake} from "../../olkcore/viz/static/figure.js" */

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--blue)", fontWeight: "600" },
  { tag: tags.string, color: "light-dark(#00704f, #2fc49a)" },
  { tag: [tags.number, tags.bool, tags.null], color: "light-dark(#a84800, #f5803a)" },
  { tag: tags.comment, color: "var(--grey)", fontStyle: "italic" },
  { tag: tags.function(tags.definition(tags.variableName)), fontWeight: "600" },
]);

export class Editor {
  /**
   * Called after every edit.
   * @type {(text: string) => void}
   */
  onchange = () => {};

  /**
   * @param {HTMLElement} parent
   * @param {string} source
   * @param {string} label
   * @param {() => void} run
   */
  constructor(parent, source, label, run) {
    const runKeys = ["Shift-Enter", "Mod-Enter"].map((key) => ({
      key,
      run() {
        run();
        return true;
      },
    }));
    this.view = new EditorView({
      parent,
      doc: source,
      extensions: [
        keymap.of([...runKeys, indentWithTab]),
        basicSetup,
        autocompletion({ activateOnTyping: false }), // or Enter would accept it, and end no line
        python(),
        indentUnit.of("    "),
        syntaxHighlighting(COLOURS),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged }) => docChanged && this.onchange(this.text)),
      ],
    });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** Replacing the text is one edit, which can be undone. */
  set text(insert) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  /**
   * Underline the line of a mistake, or with null clear it.
   * @param {Mistake | null} mistake
   */
  mark(mistake) {
    const { state } = this.view;
    if (!mistake?.line) return this.view.dispatch(setDiagnostics(state, []));
    const { from, to } = state.doc.line(Math.min(mistake.line, state.doc.lines));
    this.view.dispatch(
      setDiagnostics(state, [{ from, to, severity: "error", message: mistake.error }]),
      { effects: EditorView.scrollIntoView(from, { y: "nearest" }) },
    );
  }
}

Object.assign(document.currentScript ?? {}, { result: Editor });
