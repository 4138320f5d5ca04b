import type { Question } from "@/features/questions/model/api";
import type { Task } from "@/features/tasks/model/api";
import { isAtWork, isStint, wasRefused } from "@/features/tasks/model/status";

export type Entry = { key: string; since: string } & (
  | { kind: "question"; question: Question }
  | { kind: "idle" | "failed" | "unfinished" | "refused" | "pick" | "unapproved"; task: Task }
);

function entryOf(task: Task): Entry | undefined {
  const { id: key, run } = task;
  if (task.machine || isAtWork(task) || task.finishing) return undefined;
  if (!task.approved && task.stage === "backlog")
    return { key, kind: "unapproved", since: task.updated_at, task };
  if (task.problem) return { key, kind: "unfinished", since: task.updated_at, task };
  if (task.attempts?.state === "ranked") return { key, kind: "pick", since: task.updated_at, task };
  if (task.stage === "done") {
    return wasRefused(task) ? { key, kind: "refused", since: task.updated_at, task } : undefined;
  }
  if (run?.status !== "idle" && run?.status !== "failed") return undefined;
  if (run.status === "idle" && isStint(task)) return undefined;
  return { key, kind: run.status, since: run.status_since, task };
}

/** Everything that waits for a person, oldest first. An entry leaves when its cause does. */
export function inboxEntries(questions: Question[], tasks: Task[]): Entry[] {
  // Two lists may both hold a task for a moment, while it moves from one to the other.
  const distinct = new Map(tasks.map((task) => [task.id, task]));
  return [
    ...questions.map((question): Entry => ({
      key: question.id,
      kind: "question",
      since: question.created_at,
      question,
    })),
    ...[...distinct.values()].flatMap((task) => entryOf(task) ?? []),
  ].sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
}
