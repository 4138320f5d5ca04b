import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";
import { Store } from "@/shared/lib/store";

/** One that was asked on another machine names it. */
export type Question = Schemas["QuestionOut"] & { machine?: string; answerable?: boolean };
export type Part = Schemas["PartOut"];

const at = (question_id: string) => ({ params: { path: { question_id } } });
const on = (machine: string, question_id: string) => ({
  params: { path: { machine, question_id } },
});

/** The last few questions that were answered in this tab, newest first. */
export const justAnswered = new Store<Question[]>([]);

export function useOpenQuestions() {
  return useQuery({
    queryKey: ["questions"],
    queryFn: () => body(api.GET("/api/questions", { params: { query: { limit: 1000 } } })),
    meta: { follows: ["question"] },
  });
}

export function useQuestion({ id, run_id, machine }: Question) {
  return useQuery({
    queryKey: ["question", id, machine],
    queryFn: () =>
      body(
        machine
          ? api.GET("/api/relay/machines/{machine}/questions/{question_id}", on(machine, id))
          : api.GET("/api/questions/{question_id}", at(id)),
      ),
    meta: machine ? { follows: ["relay"] } : { follows: ["question"], about: run_id },
  });
}

export function useAnswer({ id, machine }: Question) {
  return useMutation({
    mutationFn: (answers: string[]) =>
      body(
        machine
          ? api.POST("/api/relay/machines/{machine}/questions/{question_id}/answer", {
              ...on(machine, id),
              body: { answers },
            })
          : api.POST("/api/questions/{question_id}/answer", { ...at(id), body: { answers } }),
      ),
    onSuccess: (question) =>
      justAnswered.set([{ ...question, machine }, ...justAnswered.get()].slice(0, 5)),
  });
}

export function usePermissionRules(project: string) {
  return useQuery({
    queryKey: ["permission-rules", project],
    queryFn: () =>
      body(api.GET("/api/permission-rules", { params: { query: { project, limit: 1000 } } })),
    meta: { follows: ["permission_rule"] },
  });
}

export function useRemoveRule() {
  return useMutation({
    mutationFn: (rule_id: string) =>
      body(api.DELETE("/api/permission-rules/{rule_id}", { params: { path: { rule_id } } })),
  });
}
