import { useOpenQuestions } from "@/features/runs/questions/model/api";
import { useRemoteInbox } from "@/features/fleet/relay/model/api";
import { TASK_CHANGES } from "@/features/work/tasks/model/api";
import { useGet } from "@/shared/api/hooks";
import { inboxEntries } from "./entries";

/** The events after which something may need a person, or need them no more. */
export const CALL_CHANGES = [
  ...TASK_CHANGES,
  "lost_refs",
  "project.autopilot_changed",
  "usage.limit_reached",
  "usage.limit_passed",
];

export function useInbox() {
  const questions = useOpenQuestions();
  const calls = useGet("/api/inbox", { meta: { follows: CALL_CHANGES } });
  // Never waited for, since another machine may be slow.
  const elsewhere = useRemoteInbox().data?.questions ?? [];
  return {
    data:
      questions.data && calls.data && inboxEntries([...questions.data, ...elsewhere], calls.data),
    error: questions.error ?? calls.error,
    refetch: () => Promise.all([questions.refetch(), calls.refetch()]),
  };
}
