import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";
import { Store } from "@/shared/lib/store";

export type Question = Schemas["QuestionOut"];
export type Part = Schemas["PartOut"];

const at = (question_id: string) => ({ params: { path: { question_id } } });

/** The last few questions that were answered in this tab, newest first. */
export const justAnswered = new Store<Question[]>([]);

export function useOpenQuestions() {
  return useQuery({
    queryKey: ["questions"],
    queryFn: () => body(api.GET("/api/questions", { params: { query: { limit: 1000 } } })),
    meta: { follows: ["question"] },
  });
}

export function useQuestion({ id, run_id }: Question) {
  return useQuery({
    queryKey: ["question", id],
    queryFn: () => body(api.GET("/api/questions/{question_id}", at(id))),
    meta: { follows: ["question"], about: run_id },
  });
}

export function useAnswer(id: string) {
  return useMutation({
    mutationFn: (answers: string[]) =>
      body(api.POST("/api/questions/{question_id}/answer", { ...at(id), body: { answers } })),
    onSuccess: (question) => justAnswered.set([question, ...justAnswered.get()].slice(0, 5)),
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
