import { Briefcase, Pencil, Play, PlugZap, Trash2 } from "lucide-react";
import { useState } from "react";
import { MadeBy } from "@/features/base/accounts/ui/Maker";
import { useAction } from "@/shared/api/hooks";
import { dayAndTime } from "@/shared/lib/time";
import { usePage } from "@/shared/lib/view";
import { Menu } from "@/shared/ui/Menu";
import { Pager } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge, Notice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useAssistants, type Assistant } from "../model/admin";
import { AssistantDialog } from "./AssistantDialog";

type ShowJobs = ((assistant: Assistant) => void) | undefined;

export function AssistantList({ showJobs }: { showJobs: ShowJobs }) {
  const pager = usePage();
  return (
    <Loaded query={useAssistants(pager.page)}>
      {({ items, total }) =>
        total === 0 ? (
          <Empty title="Nobody has an assistant yet">
            Each user needs a machine that runs Hermes Agent. Set one up here, then hand them the
            address above.
          </Empty>
        ) : (
          <div className="stack">
            <ul className="card rows">
              {items.map((each) => (
                <Row key={each.user_id} assistant={each} showJobs={showJobs} />
              ))}
            </ul>
            <Pager {...pager} total={total} />
          </div>
        )
      }
    </Loaded>
  );
}

function Row({ assistant, showJobs }: { assistant: Assistant; showJobs: ShowJobs }) {
  const { user_id: id, email, next_run_at } = assistant;
  const [check, run, remove] = [
    useAction("post", "/api/assistants/{user}/check", { path: { user: id } }),
    useAction("post", "/api/assistants/{user}/daily-run", { path: { user: id } }),
    useAction("delete", "/api/assistants/{user}", { path: { user: id } }),
  ];
  const [editing, setEditing] = useState(false);
  const [confirmation, confirm] = useConfirm();
  const removal = {
    title: `Remove the assistant of ${email}?`,
    impact: "Their machine’s token stops working. Their login, applications and files stay.",
    verb: "Remove",
    act: () => remove.mutate(),
  };
  return (
    <li className="row">
      <div className="grow stack tight">
        <div className="cluster">
          <strong className="prose">{email}</strong>
          {assistant.working && <Badge label="Working" tone="working" />}
          {check.isPending && <Badge label="Testing" tone="working" />}
        </div>
        <p className="meta">
          <span>{assistant.own_machine ? "Own machine" : "Shared machine"}</span>
          {showJobs && (
            <span>
              {assistant.daily_quota} a day, {assistant.max_quota} in 30 days
            </span>
          )}
          <span>{next_run_at ? `Next run ${dayAndTime(next_run_at)}` : "No daily run"}</span>
          <MadeBy made={assistant} verb="token made" />
        </p>
        {assistant.warnings.map((warning) => (
          <Notice key={warning} tone="attention">
            {warning}
          </Notice>
        ))}
        {check.data ? (
          <Notice tone={check.data.ok ? "complete" : "failed"}>{check.data.message}</Notice>
        ) : (
          assistant.last_error && (
            <Notice tone="failed">{`Last turn: ${assistant.last_error}`}</Notice>
          )
        )}
      </div>
      <Menu
        label={`Actions for ${email}`}
        items={[
          { label: "Test the connection", icon: PlugZap, act: () => check.mutate() },
          !!showJobs && { label: "Applications", icon: Briefcase, act: () => showJobs(assistant) },
          { label: "Start the daily run", icon: Play, act: () => run.mutate() },
          { label: "Edit", icon: Pencil, act: () => setEditing(true) },
          { label: "Remove", icon: Trash2, danger: true, act: () => confirm(removal) },
        ]}
      />
      {editing && <AssistantDialog assistant={assistant} onClose={() => setEditing(false)} />}
      {confirmation}
    </li>
  );
}
