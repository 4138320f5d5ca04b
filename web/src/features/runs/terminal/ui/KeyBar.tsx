import { useStore } from "@/shared/lib/store";
import type { TerminalSession } from "../model/session";

const KEYS = [
  { name: "Esc", face: "esc", data: "\x1b" },
  { name: "Tab", face: "tab", data: "\t" },
  { name: "Up", face: "↑", data: "\x1b[A" },
  { name: "Down", face: "↓", data: "\x1b[B" },
  { name: "Enter", face: "enter", data: "\r" },
  { name: "Left", face: "←", data: "\x1b[D" },
  { name: "Right", face: "→", data: "\x1b[C" },
  { name: "Shift Tab", face: "shift tab", data: "\x1b[Z" },
  ...["1", "2", "3", "4"].map((digit) => ({ name: digit, face: digit, data: digit })),
];

/** The keys that a phone's keyboard lacks, and the digits that answer a dialog. */
export function KeyBar({ session }: { session: TerminalSession }) {
  const { control, canType } = useStore(session.state);
  if (!canType)
    return <p className="terminal-hint">You can watch this terminal, but not type in it.</p>;
  return (
    // A press must not take the focus, or the phone's keyboard would close.
    <div
      className="terminal-keys"
      role="group"
      aria-label="Terminal keys"
      onMouseDown={(event) => event.preventDefault()}
    >
      <button aria-pressed={control} onClick={() => session.toggleControl()}>
        ctrl
      </button>
      {KEYS.map(({ name, face, data }) => (
        <button key={name} aria-label={name} onClick={() => session.type(data)}>
          {face}
        </button>
      ))}
    </div>
  );
}
