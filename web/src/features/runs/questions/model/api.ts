import { useMutation, useQuery } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { apiQuery, useGet } from "@/shared/api/hooks";
import { Store } from "@/shared/lib/store";

/** One that was asked on another machine names it. */
export type Question = Schemas["QuestionOut"] & { machine?: string; answerable?: boolean };
export type Part = Schemas["PartOut"];

/** The last few questions that were answered in this tab, newest first. */
export const justAnswered = new Store<Question[]>([]);

export const useOpenQuestions = () =>
  useGet("/api/questions", { query: { limit: 1000 }, meta: { follows: ["question"] } });

export const useQuestion = ({ id: question_id, run_id, machine }: Question) =>
  useQuery(
    machine
      ? apiQuery("get", "/api/relay/machines/{machine}/questions/{question_id}", {
          path: { machine, question_id },
          meta: { follows: ["relay"] },
        })
      : apiQuery("get", "/api/questions/{question_id}", {
          path: { question_id },
          meta: { follows: ["question"], about: run_id },
        }),
  );

export function useAnswer({ id: question_id, machine }: Question) {
  const path = { question_id };
  return useMutation({
    mutationFn: (answers: string[]) =>
      machine
        ? request("post", "/api/relay/machines/{machine}/questions/{question_id}/answer", {
            path: { ...path, machine },
            body: { answers },
          })
        : request("post", "/api/questions/{question_id}/answer", { path, body: { answers } }),
    onSuccess: (question) =>
      justAnswered.set([{ ...question, machine }, ...justAnswered.get()].slice(0, 5)),
  });
}

export const usePermissionRules = (project: string) =>
  useGet("/api/permission-rules", {
    query: { project, limit: 1000 },
    meta: { follows: ["permission_rule"] },
  });

export const useRemoveRule = () =>
  useMutation({
    mutationFn: (rule_id: string) =>
      request("delete", "/api/permission-rules/{rule_id}", { path: { rule_id } }),
  });
