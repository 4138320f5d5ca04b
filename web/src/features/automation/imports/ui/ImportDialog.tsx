import { FileUp } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { toast } from "sonner";
import { useProjects } from "@/features/base/projects/model/api";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { useAction } from "@/shared/api/hooks";
import { useFileText } from "@/shared/lib/files";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField, TextArea } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { FilePicker } from "@/shared/ui/FilePicker";
import { Badge, ErrorNotice, Notice, type Look } from "@/shared/ui/status";
import { usePreview, type ImportedRow } from "../model/api";

const EXAMPLE = "- [ ] Add the invoices table\n- [ ] Add the invoices API\n  after: 1";
const ROWS_SHOWN = 100;
const LOOKS: Record<ImportedRow["action"], Look> = {
  add: { label: "New", tone: "complete" },
  skip: { label: "Skipped", tone: "quiet" },
  refuse: { label: "Refused", tone: "failed" },
};

export function ImportDialog(props: { project?: string; onClose: () => void }) {
  const first = useProjects().data?.[0]?.id ?? "";
  const [project, setProject] = useState(props.project ?? first);
  const [content, setContent] = useState("");
  const [rowsShown, setRowsShown] = useState(ROWS_SHOWN);
  const file = useFileText(16);
  const preview = usePreview(project, useDeferredValue(content));
  const add = useAction("post", "/api/projects/{project_id}/import", {
    path: { project_id: project },
    inline: true,
  });

  const shown = content.trim() && !preview.error ? preview.data : undefined;
  const having = (action: ImportedRow["action"]) =>
    shown?.rows.filter((row) => row.action === action) ?? [];
  const refused = having("refuse");
  const rows = [...refused, ...having("add"), ...having("skip")];
  const unit = shown?.counted_by ?? "line";

  function replace(text: string) {
    setContent(text);
    if (!content.trim()) return;
    const action = { label: "Undo", onClick: () => setContent(content) };
    toast("The file took the place of your text.", { action });
  }

  function done({ added }: { added: number }) {
    toast(`Added ${plural(added, "task")} to the backlog.`);
    props.onClose();
  }

  return (
    <Dialog
      title="Import tasks"
      description="From a Markdown checklist or plan, or a tracker's CSV or JSON."
      onClose={props.onClose}
    >
      <Form
        draft="import tasks"
        onSubmit={() => add.mutate({ content, preview: false }, { onSuccess: done })}
      >
        <SelectField
          label="Project"
          value={project}
          onChange={({ target }) => setProject(target.value)}
        >
          <ProjectOptions />
        </SelectField>
        <TextArea
          label="Tasks"
          rows={5}
          placeholder={EXAMPLE}
          value={content}
          onChange={({ target }) => setContent(target.value)}
        />

        <ErrorNotice error={file.error ?? add.error ?? preview.error} />
        <div className="form-actions">
          <FilePicker
            icon={FileUp}
            accept=".md,.markdown,.txt,.csv,.tsv,.json,.jsonl"
            onPick={(picked) => file.mutate(picked, { onSuccess: replace })}
          >
            Choose a file
          </FilePicker>
          <Button
            variant="primary"
            busy={add.isPending}
            disabled={refused.length > 0 || having("add").length === 0}
            type="submit"
          >
            {refused.length > 0
              ? `Fix ${plural(refused.length, unit === "line" ? "line" : "task")} first`
              : `Add ${plural(having("add").length, "task")}`}
          </Button>
        </div>
        {shown?.notes.map((note) => (
          <Notice key={note} tone="quiet">
            {note}
          </Notice>
        ))}
        {rows.length > 0 && (
          <ol className="card rows" aria-label="Preview">
            {rows.slice(0, rowsShown).map((row) => (
              <PreviewRow key={row.line} row={row} unit={unit} />
            ))}
          </ol>
        )}
        {rows.length > rowsShown && (
          <Button onClick={() => setRowsShown(rowsShown * 4)}>
            Show more of the {rows.length}
          </Button>
        )}
      </Form>
    </Dialog>
  );
}

function PreviewRow({ row, unit }: { row: ImportedRow; unit: string }) {
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">{row.title}</p>
        <p className="meta">
          <span>
            {unit} {row.line}
          </span>
          {row.flow !== "quick" && <span>{row.flow}</span>}
          {row.priority !== "medium" && <span>{row.priority} priority</span>}
          {row.agent && <span>{row.agent}</span>}
          {row.after.length > 0 && <span>after {row.after.join(", ")}</span>}
        </p>
        {row.note && <p className="faint prose">{row.note}</p>}
      </div>
      <Badge {...LOOKS[row.action]} />
    </li>
  );
}
