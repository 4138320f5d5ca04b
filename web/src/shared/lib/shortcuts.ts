import { useEffect, useEffectEvent, type KeyboardEvent as ReactKeyboardEvent } from "react";

const SEQUENCE_MS = 1200;

function isTyping({ target }: KeyboardEvent): boolean {
  const typingPlaces = "input, textarea, select, [role=dialog], [role=menu]";
  return target instanceof Element && target.closest(typingPlaces) !== null;
}

/** Keys are "n", a sequence such as "g i", or "mod+k". Only the last kind works in a field. */
export function useShortcuts(shortcuts: Record<string, () => void>): void {
  const run = useEffectEvent((event: KeyboardEvent, name: string): boolean => {
    if (!Object.hasOwn(shortcuts, name)) return false;
    event.preventDefault();
    shortcuts[name]?.();
    return true;
  });
  useEffect(() => {
    let previous: KeyboardEvent | undefined;
    const pressed = (event: KeyboardEvent) => {
      if (event.defaultPrevented || event.altKey) return;
      if (event.metaKey || event.ctrlKey) return void run(event, `mod+${event.key}`);
      if (isTyping(event)) return;
      const recent = previous && event.timeStamp - previous.timeStamp < SEQUENCE_MS;
      const ran = (recent && run(event, `${previous?.key} ${event.key}`)) || run(event, event.key);
      previous = ran ? undefined : event;
    };
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}

/** A message box's `onKeyDown`: Enter sends, and Shift+Enter adds a line. */
export function sendOnEnter(event: ReactKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.stopPropagation();
  event.currentTarget.form?.requestSubmit();
}
