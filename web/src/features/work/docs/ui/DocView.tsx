import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { DocumentContext } from "@/features/base/markdown/ui/Html";
import { Preview } from "@/features/base/markdown/ui/Preview";
import { Failed, Loading } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import type { Doc } from "../model/api";
import "./docs.css";

interface DocViewProps extends DocumentContext {
  query: UseQueryResult<Doc>;
  actions?: ReactNode;
}

/** A document, or why it cannot be shown. Its `actions` are there either way. */
export function DocView({ query: { data, error, refetch }, actions, ...rest }: DocViewProps) {
  if (data?.text != null)
    return <Preview {...rest} path={data.path} text={data.text} actions={actions} />;
  if (!data && !error) return <Loading />;
  return (
    <div className="stack">
      {actions && <div className="cluster">{actions}</div>}
      {data ? (
        <Notice tone="quiet">
          <code>{data.path}</code>: {data.notice}
        </Notice>
      ) : (
        <Failed error={error} retry={refetch} />
      )}
    </div>
  );
}
