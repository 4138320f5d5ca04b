import clsx from "clsx";
import { useId, type ReactNode } from "react";

interface PageProps {
  title: string;
  lede?: ReactNode;
  actions?: ReactNode;
  /** A narrower column, for pages that are read from top to bottom. */
  reading?: boolean;
  children: ReactNode;
}

export function Page({ title, lede, actions, reading, children }: PageProps) {
  return (
    <div className={clsx("page", { reading })}>
      <header className="page-header">
        <div className="stack tight">
          <h1>{title}</h1>
          {lede && <p className="lede">{lede}</p>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  count?: number;
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, count, aside, children }: SectionProps) {
  const id = useId();
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="section-header">
        <h2 id={id}>{title}</h2>
        {!!count && <span className="faint">{count}</span>}
        {aside && <div className="aside">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

/** Labelled values. A fact with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value))
        .flatMap(([name, value]) => [
          <dt key={name}>{name}</dt>,
          <dd key={`${name} value`}>{value}</dd>,
        ])}
    </dl>
  );
}

export function CodeBlock({ children }: { children: string }) {
  return (
    <pre className="code-block" tabIndex={0}>
      {children}
    </pre>
  );
}

interface FoldProps {
  title: ReactNode;
  /** Its state, which shows while it is folded too. */
  aside?: ReactNode;
  open?: boolean;
  children: ReactNode;
}

/** One of several in a `card rows`. */
export function Fold({ title, aside, open, children }: FoldProps) {
  return (
    <details className="fold" open={open}>
      <summary>
        {title}
        <span className="aside">{aside}</span>
      </summary>
      {children}
    </details>
  );
}
