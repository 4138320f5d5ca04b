import { RefreshCw } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { Notice } from "@/shared/ui/status";
import { useDeskActions, type Desk } from "../model/api";

/** A project's sources, with whatever keeps one from working. */
export function DeskStatus({ desk }: { desk: Desk }) {
  const { refresh } = useDeskActions(desk.project_id);
  return (
    <>
      {desk.url && (
        <li className="row">
          <p className="grow prose">
            Help center:{" "}
            <a className="link" href={desk.url} target="_blank" rel="noreferrer">
              {desk.url}
            </a>
          </p>
        </li>
      )}
      {desk.help_center && !desk.url && (
        <li className="row">
          <Notice tone="attention">
            {`The help center of ${desk.project_id} is not served. Start the public origin: \`dalang serve --public-port N\``}
          </Notice>
        </li>
      )}
      {desk.github_issues && (
        <li className="row">
          <div className="stack tight grow">
            <p className="prose">GitHub issues of {desk.repository ?? desk.project_id}</p>
            {desk.problem && <Notice tone="failed">{desk.problem}</Notice>}
          </div>
          <Button icon={RefreshCw} busy={refresh.isPending} onClick={() => refresh.mutate()}>
            Ask now
          </Button>
        </li>
      )}
    </>
  );
}
