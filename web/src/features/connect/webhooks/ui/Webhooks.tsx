import { History, KeyRound, Pencil, Plus, Power, Send, Trash2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { MadeBy, Stopped } from "@/features/base/accounts/ui/Maker";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useWebhookActions, useWebhooks, type Delivery, type Webhook } from "../model/api";
import { Deliveries } from "./Deliveries";
import { WebhookDialog, WebhookSecret } from "./WebhookDialog";

export function Webhooks() {
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New webhook
    </Button>
  );
  return (
    <Section title="Webhooks" aside={add}>
      <Loaded query={useWebhooks()}>
        {(all) =>
          all.length === 0 ? (
            <p className="nothing">A webhook tells a program of yours what happens here.</p>
          ) : (
            <ul className="card rows">
              {all.map((webhook) => (
                <Row key={webhook.id} webhook={webhook} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {adding && <WebhookDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function look({ enabled, stopped, last }: Webhook): Look {
  if (stopped) return { label: "Stopped", tone: "attention" };
  if (!enabled) return { label: "Off", tone: "quiet" };
  if (!last) return { label: "Not tried", tone: "quiet" };
  return last.problem
    ? { label: "Failing", tone: "failed" }
    : { label: "Working", tone: "complete" };
}

function tell({ problem, status }: Delivery) {
  if (problem) toast.error(problem);
  else toast(`It answered ${status}.`);
}

function Row({ webhook }: { webhook: Webhook }) {
  const { test, rekey, enable, remove } = useWebhookActions(webhook.id);
  const [dialog, setDialog] = useState<"edit" | "history">();
  const [confirmation, confirm] = useConfirm();
  const close = () => setDialog(undefined);
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">{webhook.url}</p>
        <p className="meta">
          <span>{webhook.events.join(", ") || "all events"}</span>
          {webhook.project_id && <ProjectName id={webhook.project_id} />}
          {webhook.pending > 0 && <span>{webhook.pending.toLocaleString()} pending</span>}
          <MadeBy made={webhook} />
        </p>
        <Stopped made={webhook} remedy="Give it a new secret to take it over." />
        {webhook.last?.problem && <p className="faint prose">{webhook.last.problem}</p>}
      </div>
      <Badge {...look(webhook)} />
      <Menu
        label={`Actions for ${webhook.url}`}
        items={[
          {
            label: "Send a test",
            icon: Send,
            act: () => test.mutate(undefined, { onSuccess: tell }),
          },
          { label: "Deliveries", icon: History, act: () => setDialog("history") },
          { label: "Edit", icon: Pencil, act: () => setDialog("edit") },
          {
            label: webhook.enabled ? "Switch off" : "Switch on",
            icon: Power,
            act: () => enable.mutate({ enabled: !webhook.enabled }),
          },
          {
            label: "New secret",
            icon: KeyRound,
            act: () =>
              confirm({
                title: "Replace its secret?",
                impact: "The receiver will refuse events until it has the new one.",
                verb: "Replace",
                act: () => rekey.mutate(),
              }),
          },
          {
            label: "Delete",
            icon: Trash2,
            danger: true,
            act: () =>
              confirm({
                title: "Delete this webhook?",
                impact: "Its history goes too, and so does what it has yet to send.",
                verb: "Delete",
                act: () => remove.mutate(),
              }),
          },
        ]}
      />
      {confirmation}
      {rekey.data && <WebhookSecret secret={rekey.data.secret} onClose={rekey.reset} />}
      {dialog === "edit" && <WebhookDialog webhook={webhook} onClose={close} />}
      {dialog === "history" && <Deliveries webhook={webhook} onClose={close} />}
    </li>
  );
}
