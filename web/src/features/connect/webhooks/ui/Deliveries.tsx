import { RotateCw } from "lucide-react";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { dayAndTime } from "@/shared/lib/time";
import { Ago } from "@/shared/ui/Ago";
import { IconButton } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { useDeliveries, type Delivery, type Webhook } from "../model/api";

const LOOKS: Record<Delivery["state"], Look> = {
  pending: { label: "Pending", tone: "working" },
  delivered: { label: "Delivered", tone: "complete" },
  failed: { label: "Failed", tone: "failed" },
};

export function Deliveries({ webhook, onClose }: { webhook: Webhook; onClose: () => void }) {
  return (
    <Dialog title="Latest deliveries" description={webhook.url} onClose={onClose}>
      <Loaded query={useDeliveries(webhook.id)}>
        {(deliveries) =>
          deliveries.length === 0 ? (
            <p className="nothing">Nothing has been sent yet.</p>
          ) : (
            <ul className="card rows">
              {deliveries.map((delivery) => (
                <Row key={delivery.id} {...delivery} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Row({ id, type, state, attempts, created_at, next_at, problem }: Delivery) {
  const redeliver = useAction("post", "/api/webhook-deliveries/{delivery_id}/redeliver", {
    path: { delivery_id: id },
  });
  return (
    <li className="row">
      <div className="grow">
        <code className="prose">{type}</code>
        <p className="meta">
          <Ago time={created_at} />
          {attempts > 1 && <span>{plural(attempts, "attempt")}</span>}
          {problem && next_at && <span>again {dayAndTime(next_at)}</span>}
        </p>
        {problem && <p className="faint prose">{problem}</p>}
      </div>
      <Badge {...LOOKS[state]} />
      <IconButton label="Send again" icon={RotateCw} onClick={() => redeliver.mutate()} />
    </li>
  );
}
