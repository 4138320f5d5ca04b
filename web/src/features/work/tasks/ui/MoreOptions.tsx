import { useState, type ReactNode } from "react";
import "./tasks.css";

/** Its fields, and the lists behind them, load when it is first opened. */
export function MoreOptions({ children }: { children: ReactNode }) {
  const [wasOpened, setWasOpened] = useState(false);
  return (
    <details className="more-options" onToggle={() => setWasOpened(true)}>
      <summary>More options</summary>
      <div className="stack">{wasOpened && children}</div>
    </details>
  );
}
