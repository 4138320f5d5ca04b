import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { RUN_CHANGES } from "@/features/runs/runs/model/api";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import { paging } from "@/shared/ui/Pager";

export type Crew = Schemas["CrewOut"];
export type Specialist = Schemas["SpecialistOut"];
export type Mail = Schemas["MailOut"];
export type Blueprint = Schemas["Blueprint"];
export type OwnershipMap = Schemas["OwnershipMap"];

export const OVERVIEW = "overview-";
export const PERSON = "user";
const LONGEST_THREAD = 1000;

const of = (project: string) => ({ params: { query: { project } } });
const at = <Path>(project: string, path: Path) => ({ params: { query: { project }, path } });
const whom = ({ crew_id, prefix }: Specialist) => at(crew_id, { prefix });
const inline = { inline: true };

/** A project with no crew has one with no specialists. */
export function useCrew(project: string, enabled = true) {
  return useQuery({
    enabled,
    queryKey: ["crew", project],
    queryFn: () => body(api.GET("/api/crew", of(project))),
    meta: { follows: ["crew", "task", "landing", ...RUN_CHANGES] },
  });
}

export function useCrews() {
  return useQuery({
    queryKey: ["crews"],
    queryFn: () => body(api.GET("/api/crews")),
    meta: { follows: ["crew.changed", "project"] },
  });
}

export function useSpawn(project: string) {
  return useMutation({
    mutationFn: (recruit: Schemas["NewSpecialist"]) =>
      body(api.POST("/api/crew/specialists", { ...of(project), body: recruit })),
    meta: inline,
  });
}

export function useSpecialistAction(specialist: Specialist) {
  return useMutation({
    mutationFn: (action: "dehydrate" | "rehydrate" | "dismiss") =>
      body(
        action === "dismiss"
          ? api.DELETE("/api/crew/specialists/{prefix}", whom(specialist))
          : api.POST(`/api/crew/specialists/{prefix}/${action}`, whom(specialist)),
      ),
  });
}

export function useWrapUp(specialist: Specialist) {
  return useMutation({
    mutationFn: (unfinished: string[]) =>
      body(
        api.POST("/api/crew/specialists/{prefix}/wrap-up", {
          ...whom(specialist),
          body: { unfinished },
        }),
      ),
    meta: inline,
  });
}

export function useChangeSpecialist(specialist: Specialist) {
  return useMutation({
    mutationFn: (change: Schemas["SpecialistChange"]) =>
      body(api.PATCH("/api/crew/specialists/{prefix}", { ...whom(specialist), body: change })),
    meta: inline,
  });
}

export function useJoin(crew: string) {
  return useMutation({
    mutationFn: (project: string) =>
      body(api.POST("/api/crew/projects", { ...of(crew), body: { project } })),
    meta: inline,
  });
}

export function useAssign(task_id: string) {
  return useMutation({
    mutationFn: (prefix: string | null) =>
      body(api.POST("/api/crew/assignments", { body: { task_id, prefix } })),
    meta: inline,
  });
}

export function useContextDocument(specialist: Specialist) {
  return useQuery({
    queryKey: ["crew-context", specialist.crew_id, specialist.prefix],
    queryFn: () => body(api.GET("/api/crew/specialists/{prefix}/context", whom(specialist))),
    staleTime: 0, // a person can edit the file
    meta: { follows: ["crew.context_saved"] },
  });
}

export function useBlueprint(crew: string) {
  return useQuery({
    queryKey: ["crew-blueprint", crew],
    queryFn: () => body(api.GET("/api/crew/blueprint", of(crew))),
    staleTime: 0,
    meta: { follows: ["crew.changed", "crew.specialist_changed", "snapshot", "landing"] },
  });
}

export function useFound(project: string) {
  return useMutation({
    mutationFn: (founding: Schemas["Founding"]) =>
      body(api.POST("/api/crew/init", { ...of(project), body: founding })),
    meta: inline,
  });
}

export function useOpenGate(crew: string) {
  return useMutation({
    mutationFn: async (gate: "agree" | "accept" | "cancel") => {
      if (gate === "agree") await body(api.POST("/api/crew/agree", of(crew)));
      else if (gate === "accept") await body(api.POST("/api/crew/accept", of(crew)));
      else await body(api.DELETE("/api/crew/init", of(crew)));
    },
  });
}

export function useThreads(project: string, involving?: string, page?: number) {
  const query = { project, involving, ...paging(page) };
  return useQuery({
    queryKey: ["crew-threads", query],
    queryFn: () => listing(api.GET("/api/crew/threads", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["crew.mail_changed"] },
  });
}

export function useThread(project: string, mail_id: string) {
  const params = { query: { project, limit: LONGEST_THREAD }, path: { mail_id } };
  return useQuery({
    queryKey: ["crew-thread", project, mail_id],
    queryFn: () => listing(api.GET("/api/crew/threads/{mail_id}", { params })),
    meta: { follows: ["crew.mail_changed"] },
  });
}

export function useMarkRead(crew: string) {
  return useMutation({
    mutationFn: (mail_id: string) =>
      body(api.POST("/api/crew/threads/{mail_id}/read", at(crew, { mail_id }))),
  });
}

export function useSendMail(crew: string) {
  return useMutation({
    mutationFn: (mail: Schemas["NewMail"]) =>
      body(api.POST("/api/crew/mail", { ...of(crew), body: mail })),
    meta: inline,
  });
}

export function useOwnership(project: string, folder = "") {
  return useQuery({
    queryKey: ["crew-ownership", project, folder],
    queryFn: () => body(api.GET("/api/crew/ownership", { params: { query: { project, folder } } })),
    placeholderData: keepPreviousData,
    staleTime: 0,
    meta: { follows: ["crew.ownership_changed", "crew.specialist_changed", "landing"] },
  });
}

export function useApprove({ crew_id, prefix }: Specialist) {
  return useMutation({
    mutationFn: (paths: string[]) =>
      body(api.POST("/api/crew/approvals", { ...of(crew_id), body: { prefix, paths } })),
  });
}

export function useClaims(crew: string) {
  return useQuery({
    queryKey: ["crew-claims", crew],
    queryFn: () => body(api.GET("/api/crew/claims", of(crew))),
    meta: { follows: ["crew.claim_changed"] },
  });
}

export function useClaim(crew: string) {
  return useMutation({
    mutationFn: (claim: Schemas["NewClaim"]) =>
      body(api.POST("/api/crew/claims", { ...of(crew), body: claim })),
    meta: inline,
  });
}

export function useRelease(project: string) {
  return useMutation({
    mutationFn: ({ name, force }: { name: string; force: boolean }) =>
      body(
        api.POST("/api/crew/claims/release", {
          params: { query: { project, force } },
          body: { name },
        }),
      ),
  });
}

export function useIssues(project: string, page?: number) {
  const query = { project, ...paging(page) };
  return useQuery({
    queryKey: ["crew-issues", query],
    queryFn: () => listing(api.GET("/api/crew/issues", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["crew.issue_changed"] },
  });
}

export function useResolve(crew: string, issue_id: string) {
  return useMutation({
    mutationFn: (text: string) =>
      body(
        api.POST("/api/crew/issues/{issue_id}/resolve", {
          ...at(crew, { issue_id }),
          body: { text },
        }),
      ),
  });
}
