import { Pencil } from "lucide-react";
import { createContext, lazy, Suspense, use, useState, type ReactNode } from "react";
import { whenServerIsUp } from "@/shared/api/outage";
import { IconButton } from "@/shared/ui/Button";

const FileEditor = lazy(whenServerIsUp(() => import("./FileEditor")));
const OpenFile = createContext<((path: string) => void) | undefined>(undefined);

/** The files inside can be edited in this task's worktree. The editor outlasts their diffs. */
export function Editable({ taskId, children }: { taskId?: string; children: ReactNode }) {
  const [open, setOpen] = useState<{ taskId: string; path: string }>();
  return (
    <OpenFile value={taskId ? (path) => setOpen({ taskId, path }) : undefined}>
      {children}
      <Suspense>{open && <FileEditor {...open} onClose={() => setOpen(undefined)} />}</Suspense>
    </OpenFile>
  );
}

export function EditButton({ path }: { path: string }) {
  const open = use(OpenFile);
  return open && <IconButton label={`Edit ${path}`} icon={Pencil} onClick={() => open(path)} />;
}
