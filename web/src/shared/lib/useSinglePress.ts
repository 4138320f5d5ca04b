import { useRef } from "react";
import { follow } from "./requests";

/** A near server answers between the two halves of a double press. */
const ECHO_MS = 1000;

/** Lets a form that has not been touched since ignore a second press of the same button. */
export function useSinglePress() {
  const last = useRef<{ button: unknown; until: number }>(undefined);
  return {
    touched: () => (last.current = undefined),
    press: (button: unknown, send: () => void) => {
      const before = last.current;
      if (before && before.button === button && performance.now() < before.until) return;
      const press = { button, until: Infinity };
      const ended = (succeeded: boolean) =>
        (press.until = succeeded ? performance.now() + ECHO_MS : 0);
      last.current = follow(send, ended) ? press : undefined;
    },
  };
}
