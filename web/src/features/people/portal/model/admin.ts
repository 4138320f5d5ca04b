import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { withNewUser } from "@/features/base/accounts/model/newUser";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import { paging } from "@/shared/ui/Pager";

export type PortalProject = Schemas["PortalProject"];
export type ChatRow = Schemas["PortalChatRow"];
export type WholeChat = Schemas["PortalChat"];

const ofProject = (project_id: string) => ({ params: { path: { project_id } } });
const ofChat = (chat_id: string) => ({ params: { path: { chat_id } } });

export const usePortalStatus = () =>
  useQuery({
    queryKey: ["portal-status"],
    queryFn: () => body(api.GET("/api/portal/admin/status")),
    staleTime: 0,
    meta: { follows: ["setting", "portal.reply_settled"] },
  });

export const usePortalProjects = () =>
  useQuery({
    queryKey: ["portal-projects"],
    queryFn: () => body(api.GET("/api/portal/admin/projects")),
    meta: { follows: ["portal", "project", "user", "setting"] },
  });

export const useDocuments = (project: string) =>
  useQuery({
    queryKey: ["portal-documents", project],
    queryFn: () =>
      body(api.GET("/api/portal/admin/projects/{project_id}/documents", ofProject(project))),
    gcTime: 0,
  });

export function usePortalChats(page?: number, draft?: "new") {
  const query = { draft, ...paging(page) };
  return useQuery({
    queryKey: ["portal-chats", query],
    queryFn: () => listing(api.GET("/api/portal/admin/chats", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["portal", "project"] },
  });
}

export const usePortalChat = (id: string) =>
  useQuery({
    queryKey: ["portal-chat", id],
    queryFn: () => body(api.GET("/api/portal/admin/chats/{chat_id}", ofChat(id))),
    meta: { follows: ["portal", "task.deleted", "task.restored"] },
  });

/** With a password, the client's account is made first. */
export function useGrant() {
  return useMutation({
    mutationFn: (given: { project: string; email: string; password?: string }) => {
      const { project, email, password } = given;
      const request = { ...ofProject(project), body: { user: email } };
      const grant = () => body(api.POST("/api/portal/admin/projects/{project_id}/grants", request));
      return password ? withNewUser({ email, password, role: "client" }, grant) : grant();
    },
    meta: { inline: true },
  });
}

export const useRevoke = (project_id: string) =>
  useMutation({
    mutationFn: (email: string) =>
      body(
        api.DELETE("/api/portal/admin/projects/{project_id}/grants/{email}", {
          params: { path: { project_id, email } },
        }),
      ),
  });

export const useChangeTerms = (project: string) =>
  useMutation({
    mutationFn: (change: Schemas["PortalTermsChange"]) =>
      body(
        api.PATCH("/api/portal/admin/projects/{project_id}", {
          ...ofProject(project),
          body: change,
        }),
      ),
    meta: { inline: true },
  });

export const useAcceptDraft = (id: string) =>
  useMutation({
    mutationFn: (how: Schemas["DraftAcceptance"]) =>
      body(api.POST("/api/portal/admin/chats/{chat_id}/accept", { ...ofChat(id), body: how })),
    meta: { inline: true },
  });

export const useDeclineDraft = (id: string) =>
  useMutation({
    mutationFn: () => body(api.POST("/api/portal/admin/chats/{chat_id}/decline", ofChat(id))),
  });
