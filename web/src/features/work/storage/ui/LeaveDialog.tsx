import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { toast } from "sonner";
import type { Schemas } from "@/shared/api/client";
import { useAction, useGet } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox } from "@/shared/ui/fields";
import { Loaded } from "@/shared/ui/states";

export function LeaveDialog({ project, onClose }: { project: string; onClose: () => void }) {
  const [discard_unlanded, setDiscard] = useState(false);
  const asked = { project, discard_unlanded };
  const traces = useGet("/api/storage/leave", { query: asked, staleTime: 0 });
  const navigate = useNavigate();
  const leave = useAction("post", "/api/storage/leave", {
    onSuccess: () => toast(`Dalang has left ${project}.`),
  });
  function submit() {
    if (!traces.data) return;
    // Go first, or this page would ask for a project that is gone.
    void navigate({ to: "/projects" }).then(() => leave.mutate(asked));
  }
  return (
    <FormDialog
      draft={null}
      title="Leave cleanly"
      description="The project is removed, and what Dalang put in its repository is deleted. This cannot be undone."
      onClose={onClose}
      verb="Leave"
      request={leave}
      onSubmit={submit}
    >
      <Loaded query={traces}>
        {({ live_runs, worktrees, branches, refs, kept, discarded }) => (
          <>
            <p className="prose">
              It stops {plural(live_runs.length, "run")}, and removes{" "}
              {plural(worktrees.length, "worktree")}, {branches.length} of its branches, and{" "}
              {plural(refs, "ref")} with all snapshots.
            </p>
            <Work heading="Kept" items={kept} />
            <Work heading="Work that will be lost" items={discarded} />
          </>
        )}
      </Loaded>
      <Checkbox
        label="Also delete work that has not landed"
        checked={discard_unlanded}
        onChange={(event) => setDiscard(event.target.checked)}
      />
    </FormDialog>
  );
}

function Work({ heading, items }: { heading: string; items: Schemas["Unlanded"][] }) {
  if (items.length === 0) return null;
  return (
    <section className="stack tight">
      <h3 className="eyebrow">{heading}</h3>
      {items.map(({ name, why }) => (
        <p key={name} className="prose">
          <code>{name}</code>: {why}
        </p>
      ))}
    </section>
  );
}
