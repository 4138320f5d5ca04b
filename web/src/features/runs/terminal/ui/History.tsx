import { ArrowDownToLine } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { Notice } from "@/shared/ui/status";
import { useHistory } from "../model/api";
import { Transcript } from "./Transcript";

interface HistoryProps {
  runId: string;
  machine?: string;
  offset: number;
  onLeave: () => void;
}

const isAtEnd = (box: Element) => box.scrollHeight - box.clientHeight - box.scrollTop < 2;

/** Earlier output, held still over the live screen. Scrolling back to its end leaves it. */
export function History({ runId, machine, offset, onLeave }: HistoryProps) {
  const { data, error } = useHistory(runId, machine);
  if (!data && !error) return null;
  return (
    <div className="terminal-history" onKeyDown={({ key }) => key === "Escape" && onLeave()}>
      {error && <Notice tone="failed">{error.message}</Notice>}
      {data && (
        <Transcript
          label="Earlier output"
          text={data.text}
          offset={Math.max(offset, 8)}
          onScroll={({ currentTarget }) => isAtEnd(currentTarget) && onLeave()}
          onWheel={({ currentTarget, deltaY }) => deltaY > 0 && isAtEnd(currentTarget) && onLeave()}
        />
      )}
      <Button variant="primary" icon={ArrowDownToLine} onClick={onLeave}>
        Back to live
      </Button>
    </div>
  );
}
