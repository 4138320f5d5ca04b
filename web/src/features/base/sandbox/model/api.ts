import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type SandboxState = Schemas["SandboxOut"];

export const useSandbox = () =>
  useGet("/api/sandbox", { meta: { follows: ["setting", "sandbox"] } });
