import { memo } from "react";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { useConversation } from "../model/api";
import { blocksOf, sameItems, type Loaded as Known, type Row } from "../model/items";
import { Calls } from "./Calls";
import { Said } from "./Said";

interface Where {
  runId: string;
  summaryId?: number;
}

export function Items({ loaded, ...where }: Where & { loaded: Known }) {
  return (
    <div className="conversation-blocks">
      {blocksOf(loaded).map(([number, rows]) => (
        <Block key={number} rows={rows} {...where} />
      ))}
    </div>
  );
}

const Block = memo(
  function Block({ rows, runId, summaryId }: Where & { rows: Row[] }) {
    return (
      <div className="conversation-block">
        {rows.map((row) => {
          const [{ id, kind }] = row;
          return kind === "tool" ? (
            <Calls key={id} runId={runId} calls={row} Steps={Steps} />
          ) : (
            <Said key={id} runId={runId} item={row[0]} isSummary={id === summaryId} />
          );
        })}
      </div>
    );
  },
  (was, is) => was.summaryId === is.summaryId && sameItems(was.rows.flat(), is.rows.flat()),
);

/** What a call's subagent did. */
function Steps({ runId, under }: { runId: string; under: number }) {
  const { query, earlier } = useConversation(runId, under);
  return (
    <div className="subagent-steps">
      {query.data?.hasEarlier && (
        <Button variant="quiet" busy={earlier.isPending} onClick={() => earlier.mutate()}>
          Show earlier
        </Button>
      )}
      <Loaded query={query}>{(loaded) => <Items runId={runId} loaded={loaded} />}</Loaded>
    </div>
  );
}
