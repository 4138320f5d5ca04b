import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Method = Schemas["MethodOut"];
export type Readiness = Schemas["MethodReadiness"];

export function useMethods() {
  return useQuery({
    queryKey: ["methods"],
    queryFn: () => body(api.GET("/api/methods")),
    // Skills can be installed outside Dalang, of which no event tells.
    staleTime: 0,
    meta: { follows: ["setting", "run.ended"] },
  });
}

export function useInstallMethod(method_id: string) {
  return useMutation({
    mutationFn: (agent: string) =>
      body(
        api.POST("/api/methods/{method_id}/install", {
          params: { path: { method_id } },
          body: { agent },
        }),
      ),
  });
}

export function lacking({ missing_packages, missing_skills }: Readiness): string {
  const packages = missing_packages.map((name) => `the plugin ${name}`);
  return packages.length > 0 ? packages.join(", ") : `the skills ${missing_skills.join(", ")}`;
}
