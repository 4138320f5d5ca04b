import { useState, type ReactNode } from "react";
import { isOutage } from "../api/outage";
import { Button } from "./Button";
import { Notice } from "./status";

export function Empty(props: { title: string; children?: ReactNode; action?: ReactNode }) {
  return (
    <div className="empty">
      <p className="empty-title">{props.title}</p>
      {props.children && <p>{props.children}</p>}
      {props.action}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Failed({ error, retry }: { error: Error; retry: () => unknown }) {
  return (
    <Notice tone="failed" action={<Button onClick={() => void retry()}>Try again</Button>}>
      {error.message}
    </Notice>
  );
}

/** A query forgets its error while it tries again, which in an outage would make a notice blink. */
export function useLastingOutage({ data, error }: { data: unknown; error: Error | null }) {
  const [outage, setOutage] = useState<Error | null>(null);
  const now = error ? (isOutage(error) ? error : null) : data === undefined ? outage : null;
  if (now !== outage) setOutage(now);
  return now;
}

/** A query's data, or why there is none. Data stays on screen when a refresh fails. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}) {
  const outage = useLastingOutage(query);
  if (query.data !== undefined) return children(query.data);
  const error = query.error ?? outage;
  if (error) return <Failed error={error} retry={query.refetch} />;
  return <Loading />;
}
