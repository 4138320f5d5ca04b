import { Changes } from "@/features/work/review/ui/Changes";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty } from "@/shared/ui/states";
import { useWorkingDiff, useWorktrees, type Checkout } from "../model/api";
import { useCodeView } from "../model/view";
import { FileView } from "./FileView";
import { FolderTree } from "./FolderTree";
import "./code.css";

export function Explorer({ project }: { project: string }) {
  const [{ worktree, path, changes }, { show }] = useCodeView();
  const worktrees = useWorktrees(project).data ?? [];
  const checkout = { project, worktree };
  const branch = worktrees[0]?.branch;
  return (
    <>
      <div className="cluster code-tools">
        <select
          className="input"
          aria-label="Checkout or worktree"
          value={worktree ?? ""}
          onChange={({ target }) => show({ worktree: target.value || undefined, changes })}
        >
          <option value="">Your checkout{branch && ` (${branch})`}</option>
          {worktrees.map(
            ({ id, title, branch }) =>
              id && (
                <option key={id} value={id}>
                  {title ?? branch}
                </option>
              ),
          )}
        </select>
        <Segmented
          label="View"
          value={changes ? "changes" : "files"}
          options={{ files: "Files", changes: "Changes" }}
          onChange={(view) => show({ worktree, path, changes: view === "changes" || undefined })}
        />
      </div>
      {changes ? (
        <WorkingDiff checkout={checkout} />
      ) : (
        <div className="code-split explorer" data-open={!!path}>
          <nav className="folder-tree" aria-label="Files">
            <FolderTree key={worktree} checkout={checkout} folder="" shown={path} />
          </nav>
          {path ? (
            <FileView key={path} checkout={checkout} path={path} />
          ) : (
            <Empty title="Choose a file">Files that git ignores are not listed.</Empty>
          )}
        </div>
      )}
    </>
  );
}

function WorkingDiff({ checkout }: { checkout: Checkout }) {
  return <Changes query={useWorkingDiff(checkout)} whenEmpty="Everything here is committed." />;
}
