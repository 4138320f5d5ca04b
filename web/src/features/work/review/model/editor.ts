/** CodeMirror, coloured by the highlighter that the diffs use. */
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Range } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars } from "@codemirror/view";
import { keymap, lineNumbers } from "@codemirror/view";
import { highlightText, type TextToken } from "./highlight";

function colours(path: string, text: string) {
  const marks: Range<Decoration>[] = [];
  let at = 0;
  function visit(token: TextToken): void {
    if (token.type === "text") at += token.value.length;
    if (token.type !== "element") return;
    const [from, names] = [at, token.properties.className as string[]];
    token.children.forEach(visit);
    if (at > from) marks.push(Decoration.mark({ class: names.join(" ") }).range(from, at));
  }
  highlightText(path, text)?.forEach(visit);
  return Decoration.set(marks, true);
}

export function mountEditor(
  parent: HTMLElement,
  { path, text }: { path: string; text: string },
  onChange: (text: string) => void,
): EditorView {
  return new EditorView({
    parent,
    doc: text,
    extensions: [
      // A file with mixed line ends keeps each of them.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorView.contentAttributes.of({ "aria-label": `Text of ${path}`, tabindex: "0" }),
      EditorView.lineWrapping,
      lineNumbers(),
      highlightSpecialChars(),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      EditorView.decorations.compute(["doc"], ({ doc }) => colours(path, doc.toString())),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ],
  });
}
