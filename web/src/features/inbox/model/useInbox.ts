import { useOpenQuestions } from "@/features/questions/model/api";
import { useRemoteInbox } from "@/features/relay/model/api";
import { useActiveTasks, useUnapprovedTasks, useUnlandedTasks } from "@/features/tasks/model/api";
import { inboxEntries } from "./entries";

export function useInbox() {
  const [questions, active, unlanded] = [useOpenQuestions(), useActiveTasks(), useUnlandedTasks()];
  const unapproved = useUnapprovedTasks();
  // Never waited for, since another machine may be slow.
  const elsewhere = useRemoteInbox().data?.questions ?? [];
  const queries = [questions, active, unlanded, unapproved];
  return {
    data:
      questions.data &&
      active.data &&
      unlanded.data &&
      unapproved.data &&
      inboxEntries(
        [...questions.data, ...elsewhere],
        [...active.data.items, ...unlanded.data.items, ...unapproved.data.items],
      ),
    error: queries.find((query) => query.error)?.error ?? null,
    refetch: () => Promise.all(queries.map((query) => query.refetch())),
  };
}
