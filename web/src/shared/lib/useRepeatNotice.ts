import { useEffect } from "react";
import { toast } from "sonner";
import { repeats } from "../api/once";

/** Says when a retry changed nothing, since the person may have meant to do it twice. */
export function useRepeatNotice(words: string): void {
  useEffect(() => repeats.subscribe(() => toast(words)), [words]);
}
