import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Checkbox } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { useDeleteWorktrees, useWorktreeStats, type Worktree } from "../model/api";
import { branchNotes, Outcomes } from "./Outcomes";

const KINDS = {
  checkout: "Your checkout",
  dalang: "A worktree of Dalang’s",
  outside: "A worktree of your own",
  unknown: "A folder that no task owns",
};

export const nameOf = ({ title, kind }: Worktree) => title ?? KINDS[kind];

interface DeleteWorktreesProps {
  project: string;
  rows: Worktree[];
  onClose: () => void;
}

export function DeleteWorktreesDialog({ project, rows, onClose }: DeleteWorktreesProps) {
  const remove = useDeleteWorktrees(project);
  const stats = useWorktreeStats(project); // read again, now that it matters
  const outcomes = remove.data?.map(({ path, removed, problem, archive, branch }) => ({
    name: rows.find((row) => row.path === path)?.title ?? path,
    deleted: removed,
    notes: [
      problem,
      archive && `Packed into ${archive}`,
      branch && `Its branch: ${branchNotes(branch)}`,
    ],
  }));

  function warningsOf({ path, warnings, kind }: Worktree): string[] {
    if (kind === "unknown") return [`${path} is packed into an archive first.`];
    const { changed_files, commits_at_risk } = stats.data?.find((each) => each.path === path) ?? {};
    return [
      ...warnings,
      ...(changed_files ? [`It has ${plural(changed_files, "uncommitted file")}.`] : []),
      ...(commits_at_risk
        ? [`It has ${plural(commits_at_risk, "commit")} that no other branch has.`]
        : []),
    ];
  }

  return (
    <Dialog
      title={`Delete ${plural(rows.length, "worktree")}`}
      description="A snapshot or an archive of each is kept. Its ignored files, except for caches, are kept for a time: see Storage."
      onClose={onClose}
    >
      {outcomes ? (
        <Outcomes outcomes={outcomes} onClose={onClose} />
      ) : (
        <Form
          draft={null}
          onSubmit={({ checked }) =>
            remove.mutate({ paths: rows.map(({ path }) => path), delete_branch: checked("branch") })
          }
        >
          {rows.map((row) => (
            <Notice key={row.path} tone={warningsOf(row).length ? "attention" : "quiet"}>
              <strong>{nameOf(row)}</strong>
              <p>{warningsOf(row).join("\n")}</p>
            </Notice>
          ))}
          <Checkbox
            name="branch"
            label="Delete their branches too"
            hint="Unless locked. Commits that are not merged are kept under another ref."
          />
          <ErrorNotice error={remove.error} />
          <div className="form-actions">
            <Button type="submit" variant="danger" busy={remove.isPending || stats.isFetching}>
              Delete
            </Button>
          </div>
        </Form>
      )}
    </Dialog>
  );
}
