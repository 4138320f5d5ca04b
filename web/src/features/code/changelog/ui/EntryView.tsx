import { ArrowLeft, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Preview } from "@/features/base/markdown/ui/Preview";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button, IconButton } from "@/shared/ui/Button";
import { Explanation } from "@/shared/ui/Explanation";
import { Empty, Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useEntry } from "../model/api";
import { EditEntryDialog } from "./EditEntryDialog";

export function EntryView({ id, onClose }: { id: string; onClose: () => void }) {
  const query = useEntry(id);
  const remove = useAction("delete", "/api/changelog/{entry_id}", { path: { entry_id: id } });
  const [confirmation, confirm] = useConfirm();
  const [editing, setEditing] = useState(false);
  const askToDelete = () =>
    confirm({
      title: "Delete this entry?",
      impact: "It cannot be brought back, but you can have another written.",
      verb: "Delete",
      act: () => remove.mutate(undefined, { onSuccess: onClose }),
    });
  return (
    <>
      <div className="cluster">
        <Button icon={ArrowLeft} onClick={onClose}>
          Entries
        </Button>
        {query.data && (
          <>
            <p className="meta grow">
              <span>{query.data.scope}</span>
              <Ago time={query.data.created_at} />
            </p>
            {!query.data.writing && (
              <Button icon={Pencil} onClick={() => setEditing(true)}>
                Edit
              </Button>
            )}
            <IconButton label="Delete the entry" icon={Trash2} onClick={askToDelete} />
          </>
        )}
      </div>
      <Loaded query={query}>
        {({ title, body, writing, warning }) =>
          writing ? (
            <Empty title="An agent is writing it">That takes two minutes at most.</Empty>
          ) : (
            <>
              {warning && (
                <Notice tone="attention">
                  <Explanation text={warning} />
                </Notice>
              )}
              <Preview path={title} text={`# ${title}\n\n${body}\n`} />
            </>
          )
        }
      </Loaded>
      {editing && query.data && (
        <EditEntryDialog entry={query.data} onClose={() => setEditing(false)} />
      )}
      {confirmation}
    </>
  );
}
