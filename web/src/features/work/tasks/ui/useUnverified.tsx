import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { request } from "@/shared/api/client";
import { useConfirm } from "@/shared/ui/useConfirm";
import type { Task } from "../model/api";

export const UNVERIFIED =
  "There is no verify command, so nothing would test the work before it lands. You can set one on the project’s page.";

/** The question before any landing with no verify command. */
export const askUnverified = (act: () => void) => ({
  title: "Land it unverified?",
  impact: UNVERIFIED,
  verb: "Land unverified",
  act,
});

async function areAllTested(tasks: Task[]): Promise<boolean> {
  for (const project_id of new Set(tasks.map((task) => task.project_id))) {
    if ((await request("get", "/api/projects/{project_id}", { path: { project_id } })).verify)
      continue;
    for (const { id } of tasks.filter((task) => task.project_id === project_id))
      if (!(await request("get", "/api/tasks/{task_id}", { path: { task_id: id } })).verify)
        return false;
  }
  return true;
}

interface Unverified {
  /** Render it somewhere. */
  question: ReactNode;
  checking: boolean;
  /** Calls `land`, after a question if one of the tasks has no verify command. */
  guard: (tasks: Task[], land: () => void) => void;
}

export function useUnverified(): Unverified {
  const [question, confirm] = useConfirm();
  const [checking, setChecking] = useState(false);
  function guard(tasks: Task[], land: () => void) {
    setChecking(true);
    // Read afresh, since the command may come from a file in the repository.
    areAllTested(tasks)
      .then((tested) => (tested ? land() : confirm(askUnverified(land))))
      .catch((error: Error) => toast.error(error.message))
      .finally(() => setChecking(false));
  }
  return { question, checking, guard };
}
