import { useOpenQuestions } from "@/features/questions/model/api";
import { useActiveTasks, useUnlandedTasks } from "@/features/tasks/model/api";
import { inboxEntries } from "./entries";

export function useInbox() {
  const [questions, active, unlanded] = [useOpenQuestions(), useActiveTasks(), useUnlandedTasks()];
  const queries = [questions, active, unlanded];
  return {
    data:
      questions.data &&
      active.data &&
      unlanded.data &&
      inboxEntries(questions.data, [...active.data.items, ...unlanded.data.items]),
    error: queries.find((query) => query.error)?.error ?? null,
    refetch: () => Promise.all(queries.map((query) => query.refetch())),
  };
}
