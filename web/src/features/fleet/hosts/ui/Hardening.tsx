import { useState } from "react";
import { toast } from "sonner";
import { dayAndTime } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Checkbox } from "@/shared/ui/fields";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, ErrorNotice, Notice, type Tone } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useHardenings, useHostActions, usePreview, type Hardening, type Host } from "../model/api";
import { HARDENING_LOOKS } from "../model/words";
import "./hosts.css";

const TONES: Record<string, Tone | undefined> = { "+": "complete", "-": "failed" };

function Changes({ changes }: { changes: Hardening["changes"] }) {
  return changes.map(({ path, diff }) => (
    <div key={path} className="stack tight">
      <code>{path}</code>
      <pre className="code-block host-diff" tabIndex={0}>
        {diff
          .trimEnd()
          .split("\n")
          .slice(2)
          .map((line, index) => (
            <span key={index} data-tone={TONES[line.charAt(0)]}>
              {line}
            </span>
          ))}
      </pre>
    </div>
  ));
}

interface HardenProps {
  host: Host;
  offered: { id: string; title: string }[];
  onClose: () => void;
}

export function HardenDialog({ host, offered, onClose }: HardenProps) {
  const [items, setItems] = useState(offered.map(({ id }) => id));
  const preview = usePreview(host.id, items);
  const { harden } = useHostActions(host.id);
  const plan = preview.data;

  function apply(digest: string) {
    harden.mutate(
      { items, digest },
      {
        onError: () => void preview.refetch(),
        onSuccess: ({ state }) => {
          if (state !== "applied") return;
          toast(`${host.name} is hardened.`);
          onClose();
        },
      },
    );
  }

  return (
    <Dialog
      title={`Harden ${host.name}`}
      description="The host undoes these changes by itself, unless Dalang can log in again after them."
      onClose={onClose}
    >
      <div className="stack tight">
        {offered.map(({ id, title }) => (
          <Checkbox
            key={id}
            label={title}
            hint={plan?.left_out[id] && <Ticks text={plan.left_out[id]} />}
            checked={items.includes(id) && !plan?.left_out[id]}
            disabled={harden.isPending || !!plan?.left_out[id]}
            onChange={({ target }) =>
              setItems(target.checked ? [...items, id] : items.filter((other) => other !== id))
            }
          />
        ))}
      </div>
      <Loaded query={preview}>{({ changes }) => <Changes changes={changes} />}</Loaded>
      <ErrorNotice error={harden.error} />
      {harden.data?.reason && (
        <Notice tone="failed">{`${HARDENING_LOOKS[harden.data.state].label}. ${harden.data.reason}`}</Notice>
      )}
      <div className="form-actions">
        <Button
          variant="danger"
          busy={harden.isPending}
          disabled={!plan?.items.length}
          onClick={() => plan && apply(plan.digest)}
        >
          Make these changes
        </Button>
      </div>
    </Dialog>
  );
}

export function Hardenings({ host }: { host: Host }) {
  const all = useHardenings(host.id).data ?? [];
  if (all.length === 0) return null;
  return (
    <Section title="Hardenings">
      {all.map(({ id, state, created_at, created_by, reason, changes }) => (
        <details key={id} className="card padded">
          <summary>
            {dayAndTime(created_at)}, by {created_by} <Badge {...HARDENING_LOOKS[state]} />
          </summary>
          <div className="stack">
            {reason && <p className="prose">{reason}</p>}
            <Changes changes={changes} />
          </div>
        </details>
      ))}
    </Section>
  );
}
