import { Download } from "lucide-react";
import { byteSize, plural } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { useConfirm } from "@/shared/ui/useConfirm";
import { archiveAddress, useForget, useKeptOf, type Kept } from "../model/api";
import "./storage.css";

const SHOWN_AT_ONCE = 3;

export function KeptOfTask({ taskId }: { taskId: string }) {
  return <KeptFiles all={useKeptOf(taskId).data ?? []} />;
}

export function KeptFiles({ all, titled = false }: { all: Kept[]; titled?: boolean }) {
  if (all.length === 0) return null;
  return (
    <Section title="Kept outside git" count={all.length}>
      <p className="faint">
        Ignored files, nested repositories and large files, which no snapshot holds.
      </p>
      <ul className="card rows">
        {all.map((kept) => (
          <Row key={kept.id} kept={kept} titled={titled} />
        ))}
      </ul>
    </Section>
  );
}

function Row({ kept, titled }: { kept: Kept; titled: boolean }) {
  const forget = useForget();
  const [confirmation, confirm] = useConfirm();
  const { paths, total_paths, expires_at } = kept;
  const others = total_paths - SHOWN_AT_ONCE;
  const unnamed = total_paths - paths.length;
  return (
    <li className="row kept-files">
      <div className="grow">
        {titled && <p className="prose">{kept.title}</p>}
        <details>
          <summary>
            <code>{paths.slice(0, SHOWN_AT_ONCE).join(", ")}</code>
            {others > 0 && ` and ${others} more`}
          </summary>
          <p className="faint">In {kept.folder}</p>
          <pre className="prose">
            {[...paths, ...(unnamed > 0 ? [`and ${unnamed} more`] : [])].join("\n")}
          </pre>
        </details>
        <p className="meta">
          <span>{byteSize(kept.bytes)}</span>
          <Ago time={kept.kept_at} />
          {expires_at && <span>until {new Date(expires_at).toLocaleDateString()}</span>}
        </p>
      </div>
      <div className="cluster">
        <a className="button" href={archiveAddress(kept.id)} download>
          <Download aria-hidden /> Download
        </a>
        <Button
          busy={forget.isPending}
          onClick={() =>
            confirm({
              title: "Delete these files for good?",
              impact: `No snapshot holds what is kept here (${plural(total_paths, "item")}, ${byteSize(kept.bytes)}).`,
              verb: "Delete",
              act: () => forget.mutate(kept.id),
            })
          }
        >
          Delete
        </Button>
      </div>
      {confirmation}
    </li>
  );
}
