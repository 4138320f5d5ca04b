import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { RUN_CHANGES } from "@/features/runs/runs/model/api";
import { request, type Schemas } from "@/shared/api/client";
import { useAction, useGet, useListing } from "@/shared/api/hooks";
import { paging } from "@/shared/ui/Pager";

export type Crew = Schemas["CrewOut"];
export type Specialist = Schemas["SpecialistOut"];
export type Mail = Schemas["MailOut"];
export type Blueprint = Schemas["Blueprint"];
export type OwnershipMap = Schemas["OwnershipMap"];

export const OVERVIEW = "overview-";
export const PERSON = "user";
const LONGEST_THREAD = 1000;

const paramsOf = ({ crew_id, prefix }: Specialist) => ({
  path: { prefix },
  query: { project: crew_id },
});

/** A project with no crew has one with no specialists. */
export const useCrew = (project: string, enabled = true) =>
  useGet("/api/crew", {
    query: { project },
    enabled,
    meta: { follows: ["crew", "task", "landing", ...RUN_CHANGES] },
  });

export const useCrews = () =>
  useGet("/api/crews", { meta: { follows: ["crew.changed", "project"] } });

export const useSpecialistAction = (specialist: Specialist) =>
  useMutation({
    mutationFn: (action: "dehydrate" | "rehydrate" | "dismiss") =>
      action === "dismiss"
        ? request("delete", "/api/crew/specialists/{prefix}", paramsOf(specialist))
        : request("post", `/api/crew/specialists/{prefix}/${action}`, paramsOf(specialist)),
  });

export const useWrapUp = (specialist: Specialist) =>
  useAction("post", "/api/crew/specialists/{prefix}/wrap-up", {
    ...paramsOf(specialist),
    inline: true,
  });

export const useChangeSpecialist = (specialist: Specialist) =>
  useAction("patch", "/api/crew/specialists/{prefix}", { ...paramsOf(specialist), inline: true });

export const useContextDocument = (specialist: Specialist) =>
  useGet("/api/crew/specialists/{prefix}/context", {
    ...paramsOf(specialist),
    staleTime: 0, // a person can edit the file
    meta: { follows: ["crew.context_saved"] },
  });

export const useBlueprint = (crew: string) =>
  useGet("/api/crew/blueprint", {
    query: { project: crew },
    staleTime: 0,
    meta: { follows: ["crew.changed", "crew.specialist_changed", "snapshot", "landing"] },
  });

export const useOpenGate = (project: string) =>
  useMutation({
    mutationFn: async (gate: "agree" | "accept" | "cancel") =>
      gate === "cancel"
        ? request("delete", "/api/crew/init", { query: { project } })
        : request("post", `/api/crew/${gate}`, { query: { project } }),
  });

export const useThreads = (project: string, involving?: string, page?: number) =>
  useListing("/api/crew/threads", {
    query: { project, involving, ...paging(page) },
    placeholderData: keepPreviousData,
    meta: { follows: ["crew.mail_changed"] },
  });

export const useThread = (project: string, mail_id: string) =>
  useListing("/api/crew/threads/{mail_id}", {
    query: { project, limit: LONGEST_THREAD },
    path: { mail_id },
    meta: { follows: ["crew.mail_changed"] },
  });

export const useMarkRead = (crew: string) =>
  useMutation({
    mutationFn: (mail_id: string) =>
      request("post", "/api/crew/threads/{mail_id}/read", {
        query: { project: crew },
        path: { mail_id },
      }),
  });

export const useSendMail = (crew: string) =>
  useAction("post", "/api/crew/mail", { query: { project: crew }, inline: true });

export const useOwnership = (project: string, folder = "") =>
  useGet("/api/crew/ownership", {
    query: { project, folder },
    placeholderData: keepPreviousData,
    staleTime: 0,
    meta: { follows: ["crew.ownership_changed", "crew.specialist_changed", "landing"] },
  });

export const useClaims = (crew: string) =>
  useGet("/api/crew/claims", {
    query: { project: crew },
    meta: { follows: ["crew.claim_changed"] },
  });

export const useRelease = (project: string) =>
  useMutation({
    mutationFn: ({ name, force }: { name: string; force: boolean }) =>
      request("post", "/api/crew/claims/release", { query: { project, force }, body: { name } }),
  });

export const useIssues = (project: string, page?: number) =>
  useListing("/api/crew/issues", {
    query: { project, ...paging(page) },
    placeholderData: keepPreviousData,
    meta: { follows: ["crew.issue_changed"] },
  });
