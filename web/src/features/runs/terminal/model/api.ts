import { useQuery } from "@tanstack/react-query";
import { api, body } from "@/shared/api/client";
import { apiQuery } from "@/shared/api/hooks";

const ATTACHMENT_LIMIT = 20 * 2 ** 20;

/** What a live run has printed so far. Read afresh each time that it is opened. */
export const useHistory = (run_id: string, machine?: string) =>
  useQuery(
    machine
      ? apiQuery("get", "/api/relay/machines/{machine}/runs/{run_id}/history", {
          path: { machine, run_id },
          gcTime: 0,
        })
      : apiQuery("get", "/api/runs/{run_id}/history", { path: { run_id }, gcTime: 0 }),
  );

/** Stores a file beside the run, and gives the path at which its agent can read it. */
export async function attach(run_id: string, file: File): Promise<string> {
  if (file.size > ATTACHMENT_LIMIT) {
    throw new Error(`${file.name} is too large: an attachment holds at most 20 MiB.`);
  }
  const stored = await body(
    api.POST("/api/runs/{run_id}/attachments", {
      params: { path: { run_id }, query: { name: file.name } },
      headers: { "Content-Type": "application/octet-stream" },
      body: "",
      bodySerializer: () => file,
    }),
  );
  return stored.path;
}
