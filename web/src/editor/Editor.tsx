import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
} from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  indentWithTab,
} from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type Ref } from "react";
import type { Completion } from "../api/tabs";
import type { Dialect } from "../api/values";
import { appearance } from "./appearance";
import { sqlSupport } from "./dialects";

/** An error at an offset in the text. */
export interface Mark {
  at: number;
  message: string;
}

export interface EditorHandle {
  /** The selection, or all of the text if there is none. Ends a completion that is on offer. */
  chosen: () => { text: string; from: number };
  goTo: (offset: number) => void;
  insert: (text: string) => void;
}

interface EditorProps {
  label: string;
  /** Read once. Give the editor another key to show another text. */
  text: string;
  /** Without it, the text cannot be changed. */
  onChange?: (text: string) => void;
  dialect?: Dialect;
  completion?: Completion;
  marks?: Mark[];
  hint?: string;
  /** Keeps the selection and the undo history from one showing of the editor to the next. */
  memory?: Map<string, unknown>;
  ref?: Ref<EditorHandle>;
}

const language = new Compartment();
const remembered = { history: historyField };

// Where typing replaces a selection, Chromium tries to keep its looks with inline styles, which
// the content policy refuses with an error. So the editor makes that change itself.
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { from, to } = view.state.selection.main;
    if (inputType !== "insertText" || !data || from === to) return false;
    const typed = () =>
      view.state.update(view.state.replaceSelection(data), {
        userEvent: "input.type",
        scrollIntoView: true,
      });
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, data, typed))) view.dispatch(typed());
    return true;
  },
});

const editing: Extension = [
  typingOverSelection,
  closeBrackets(),
  highlightActiveLine(),
  autocompletion({ icons: false }),
  keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab, ...closeBracketsKeymap]),
];

const reading: Extension = [
  appearance,
  history(),
  lineNumbers(),
  drawSelection(),
  highlightSpecialChars(),
  bracketMatching(),
  language.of([]),
  keymap.of([
    // That key is the page's, to run the text.
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...historyKeymap,
    ...searchKeymap,
  ]),
];

function diagnosticOf(state: EditorState, { at, message }: Mark) {
  const from = Math.max(0, Math.min(at, state.doc.length - 1));
  const to = state.wordAt(from + 1)?.to ?? from + 1;
  return { from, to: Math.min(to, state.doc.length), message, severity: "error" as const };
}

export function Editor(props: EditorProps) {
  const { dialect, completion, marks, ref } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);

  const changed = useEffectEvent((text: string) => props.onChange?.(text));
  const open = useEffectEvent((element: HTMLElement) => {
    const { label, text, onChange, hint, memory } = props;
    const extensions = [
      onChange ? editing : EditorState.readOnly.of(true),
      reading,
      hint ? placeholder(hint) : [],
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) changed(update.state.doc.toString());
      }),
    ];
    const state = memory?.has("state")
      ? EditorState.fromJSON(memory.get("state"), { extensions }, remembered)
      : EditorState.create({ doc: text, extensions });
    // In a shadow root CodeMirror adopts its styles. Elsewhere it adds a <style>, which the
    // content policy forbids.
    const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
    const opened = new EditorView({ state, root, parent: root });
    view.current = opened;
    return () => {
      memory?.set("state", opened.state.toJSON(remembered));
      opened.destroy();
    };
  });

  useEffect(() => (host.current ? open(host.current) : undefined), []);

  useEffect(() => {
    const support = dialect ? sqlSupport(dialect, completion) : [];
    view.current?.dispatch({ effects: language.reconfigure(support) });
  }, [dialect, completion]);

  useEffect(() => {
    if (!view.current || !marks) return;
    const { state } = view.current;
    const diagnostics = marks.map((mark) => diagnosticOf(state, mark));
    view.current.dispatch(setDiagnostics(state, diagnostics));
  }, [marks]);

  useImperativeHandle(ref, () => ({
    chosen() {
      if (view.current) closeCompletion(view.current);
      const state = view.current?.state ?? EditorState.create();
      const { from, to, empty } = state.selection.main;
      return empty ? { text: state.sliceDoc(), from: 0 } : { text: state.sliceDoc(from, to), from };
    },
    goTo(offset) {
      const anchor = Math.min(offset, view.current?.state.doc.length ?? 0);
      view.current?.dispatch({ selection: { anchor }, scrollIntoView: true });
      view.current?.focus();
    },
    insert(text) {
      view.current?.dispatch(view.current.state.replaceSelection(text));
      view.current?.focus();
    },
  }));

  return <div className="editor" ref={host} />;
}
