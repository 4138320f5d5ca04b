import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Method = Schemas["MethodOut"];
export type Readiness = Schemas["MethodReadiness"];

export const useMethods = () =>
  useGet("/api/methods", {
    // Skills can be installed outside Dalang, which raises no event.
    staleTime: 0,
    meta: { follows: ["setting", "run.ended"] },
  });

export function lacking({ missing_packages, missing_skills }: Readiness): string {
  const packages = missing_packages.map((name) => `the plugin ${name}`);
  return packages.length > 0 ? packages.join(", ") : `the skills ${missing_skills.join(", ")}`;
}
