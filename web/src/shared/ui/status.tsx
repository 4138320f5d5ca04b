import type { ReactNode } from "react";
import { Ticks } from "./Ticks";

/** The five colours of the panel. Each state of each thing maps to one of them. */
export type Tone = "quiet" | "working" | "attention" | "complete" | "failed";

export interface Look {
  label: string;
  tone: Tone;
}

export function Lamp({ tone }: { tone: Tone }) {
  return <span className="lamp" data-tone={tone} />;
}

export function Badge({ label, tone }: Look) {
  return (
    <span className="badge" data-tone={tone}>
      <Lamp tone={tone} />
      {label}
    </span>
  );
}

export function Notice(props: { tone: Tone; children: ReactNode; action?: ReactNode }) {
  return (
    <div
      className="notice"
      data-tone={props.tone}
      role={props.tone === "failed" ? "alert" : "status"}
    >
      <div className="prose">
        {typeof props.children === "string" ? <Ticks text={props.children} /> : props.children}
      </div>
      {props.action}
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="failed">{error.message}</Notice>;
}
