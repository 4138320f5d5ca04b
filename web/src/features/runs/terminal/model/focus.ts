/** Where a person is in the middle of something, such as typing or walking the tabs by key. */
const IN_USE =
  "input, textarea, select, [role=dialog], [role=menu], [role=tab]:focus-visible:not(:hover)";

/** Gives a terminal that has just opened the keyboard. Returns a function that cancels this. */
export function offerFocus(terminal: { focus: () => void }): () => void {
  // The click that opened it has yet to give its own target the focus.
  const timer = setTimeout(() => {
    // On a touch screen the keyboard would come up, and cover what there is to read.
    if (matchMedia("(pointer: coarse)").matches) return;
    if (!document.activeElement?.closest(IN_USE)) terminal.focus();
  });
  return () => clearTimeout(timer);
}
