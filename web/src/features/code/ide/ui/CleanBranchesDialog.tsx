import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { CodeBlock } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { ErrorNotice } from "@/shared/ui/status";
import { branchNotes, Outcomes } from "./Outcomes";

interface CleanBranchesProps {
  project: string;
  names: string[];
  base?: string | null;
  hasOrigin: boolean;
  onClose: () => void;
}

export function CleanBranchesDialog({
  project,
  names,
  base,
  hasOrigin,
  onClose,
}: CleanBranchesProps) {
  const [scope, setScope] = useState<"local" | "remote" | "both">("local");
  const clean = useAction("post", "/api/projects/{project_id}/branches/clean", {
    path: { project_id: project },
    inline: true,
  });
  const outcomes = clean.data?.map((result) => ({
    name: result.name,
    deleted: result.deleted.length > 0,
    notes: [branchNotes(result)],
  }));
  return (
    <Dialog
      title="Delete merged branches"
      description={`Each is checked again, and goes only where it is merged into ${base}.`}
      onClose={onClose}
    >
      {outcomes ? (
        <Outcomes outcomes={outcomes} onClose={onClose} />
      ) : (
        <>
          <CodeBlock>{names.join("\n")}</CodeBlock>
          <ErrorNotice error={clean.error} />
          <div className="form-actions">
            {hasOrigin && (
              <Segmented
                label="Where"
                value={scope}
                options={{ local: "Here", remote: "On origin", both: "Both" }}
                onChange={setScope}
              />
            )}
            <Button
              variant="danger"
              busy={clean.isPending}
              onClick={() => clean.mutate({ names, scope, base })}
            >
              Delete
            </Button>
          </div>
        </>
      )}
    </Dialog>
  );
}
