import type { Question } from "@/features/runs/questions/model/api";
import type { Task } from "@/features/work/tasks/model/api";
import type { Schemas } from "@/shared/api/client";

type Call = Schemas["InboxEntry"];

export type TaskEntry = {
  kind: Exclude<Call["need"], "question" | "review" | "restore">;
  task: Task;
  detail: string;
};

export type Entry = { key: string; since: string } & (
  { kind: "question"; question: Question } | { kind: "restore"; call: Call; id: string } | TaskEntry
);

/** What needs a person, oldest first. Questions come whole from their own list, and from other machines. */
export function inboxEntries(questions: Question[], calls: Call[]): Entry[] {
  return [
    ...questions.map((question): Entry => ({
      key: question.id,
      kind: "question",
      since: question.created_at,
      question,
    })),
    ...calls.flatMap((call): Entry[] => {
      const { need, task, since, detail, lost_ref_id: id } = call;
      if (need === "restore") return id ? [{ key: id, kind: need, since, call, id }] : [];
      return task && need !== "question" && need !== "review"
        ? [{ key: task.id, kind: need, since, task, detail }]
        : [];
    }),
  ].sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
}
