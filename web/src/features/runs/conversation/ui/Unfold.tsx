import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

/** The line that opens and closes what is beneath it. */
export function Unfold(props: {
  isOpen: boolean;
  onChange: (isOpen: boolean) => void;
  children: ReactNode;
}) {
  return (
    <button
      type="button"
      className="unfold"
      aria-expanded={props.isOpen}
      onClick={() => props.onChange(!props.isOpen)}
    >
      <ChevronRight />
      {props.children}
    </button>
  );
}
