import { KeyRound, LogOut, Pencil, RefreshCw } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Badge, Notice } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useConfirm } from "@/shared/ui/useConfirm";
import type { Membership } from "../model/api";
import { HubDialog, JoinDialog } from "./dialogs";

export function HubLink({ member }: { member: Membership }) {
  const resync = useAction("post", "/api/hub/resync");
  const leave = useAction("delete", "/api/hub");
  const [dialog, setDialog] = useState<"hub" | "join">();
  const [confirmation, confirm] = useConfirm();
  const close = () => setDialog(undefined);
  const { runs_hub, connected, unsent, stuck } = member;
  const leaving = runs_hub ? "End the hub" : "Leave the hub";
  return (
    <Section title="The hub">
      {member.problem && (
        <Notice tone="failed">
          <Ticks text={member.problem} />
        </Notice>
      )}
      <ul className="card rows">
        <li className="row">
          <div className="grow">
            <code className="prose">
              {runs_hub ? `${member.hub_address}:${member.hub_port}` : member.urls.join(" ")}
            </code>
            <p className="meta">
              {runs_hub && <span>runs on this machine</span>}
              {!connected && unsent > 0 && <span>{plural(unsent, "change")} to send</span>}
            </p>
          </div>
          <Badge
            label={connected ? "Connected" : "Not connected"}
            tone={connected ? "complete" : "failed"}
          />
          <Menu
            label="Actions for the hub"
            items={[
              runs_hub
                ? { label: "Change its address", icon: Pencil, act: () => setDialog("hub") }
                : { label: "Use a new invitation", icon: KeyRound, act: () => setDialog("join") },
              {
                label: "Sync everything again",
                icon: RefreshCw,
                act: () => resync.mutate(undefined, { onSuccess: () => toast("Synced.") }),
              },
              {
                label: leaving,
                icon: LogOut,
                danger: true,
                act: () =>
                  confirm({
                    title: `${leaving}?`,
                    impact: runs_hub
                      ? "Every machine keeps its copy of the backlog, and will need a new invitation."
                      : "This machine keeps its copy of the backlog, and syncs no more.",
                    verb: leaving,
                    act: () => leave.mutate(),
                  }),
              },
            ]}
          />
        </li>
        {stuck.map(({ kind, key, problem }) => (
          <li key={`${kind} ${key}`} className="row">
            <div className="grow">
              <p className="prose">
                {kind} <code>{key}</code>
              </p>
              <p className="faint prose">{problem}</p>
            </div>
            <Badge label="Not synced" tone="attention" />
          </li>
        ))}
      </ul>
      {member.stuck_count > stuck.length && (
        <p className="faint">And {member.stuck_count - stuck.length} more that are not synced.</p>
      )}
      {confirmation}
      {dialog === "hub" && <HubDialog member={member} onClose={close} />}
      {dialog === "join" && <JoinDialog onClose={close} />}
    </Section>
  );
}
