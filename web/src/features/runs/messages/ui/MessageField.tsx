import { useId, useRef, useState, type KeyboardEvent } from "react";
import { sendOnEnter } from "@/shared/lib/shortcuts";
import { useRunFiles } from "../model/api";

interface MessageFieldProps {
  /** The run whose files an `@` offers. */
  filesOf?: string;
  text: string;
  readOnly: boolean;
  onChange: (text: string) => void;
}

export function MessageField({ filesOf, text, readOnly, onChange }: MessageFieldProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const id = useId();
  const [caret, setCaret] = useState(0);
  const [chosen, choose] = useState(0);
  const typed = /(?:^|\s)@([^\s@"]{0,200})$/.exec(text.slice(0, caret))?.[1];
  const found = useRunFiles(filesOf, typed);
  const files = typed === undefined ? [] : (found.data ?? []);
  const active = Math.min(chosen, files.length - 1);

  function mention(path: string) {
    const box = field.current!;
    const named = /\s/.test(path) ? `"${path}"` : path;
    box.setRangeText(`${named} `, caret - typed!.length, caret, "end");
    // As if typed, so that the draft has it too.
    box.dispatchEvent(new Event("input", { bubbles: true }));
    onChange(box.value);
    setCaret(0);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    // Until the files for what is typed have come, the list holds those for less.
    const pick = () => found.isPlaceholderData || mention(files[active]!);
    const keys: Record<string, (() => unknown) | undefined> = {
      ArrowDown: () => choose((active + 1) % files.length),
      ArrowUp: () => choose((active + files.length - 1) % files.length),
      Escape: () => setCaret(0),
      Enter: pick,
      Tab: pick,
    };
    const act = keys[event.key];
    if (!act || files.length === 0 || event.shiftKey || event.nativeEvent.isComposing) {
      return sendOnEnter(event);
    }
    event.preventDefault();
    event.stopPropagation();
    act();
  }

  return (
    <>
      <textarea
        ref={field}
        className="input"
        aria-label="Message to the agent"
        aria-autocomplete="list"
        aria-controls={files.length > 0 ? id : undefined}
        aria-activedescendant={files.length > 0 ? `${id}-${active}` : undefined}
        placeholder="Message the agent"
        title={filesOf && "Type @ to name a file"}
        rows={1}
        value={text}
        readOnly={readOnly}
        onChange={({ target }) => {
          onChange(target.value);
          setCaret(target === document.activeElement ? target.selectionStart : 0);
          choose(0);
        }}
        onSelect={({ currentTarget }) => currentTarget.selectionStart !== caret && setCaret(0)}
        onBlur={() => setCaret(0)}
        onKeyDown={onKeyDown}
      />
      {files.length > 0 && (
        <ul id={id} className="menu mentions" role="listbox" aria-label="Files">
          {files.map((path, index) => (
            <li
              key={path}
              id={`${id}-${index}`}
              className="menu-item"
              role="option"
              aria-selected={index === active}
              data-selected={index === active}
              onMouseDown={(event) => event.preventDefault()} // the field keeps the focus
              onClick={() => mention(path)}
            >
              <code>{path}</code>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
