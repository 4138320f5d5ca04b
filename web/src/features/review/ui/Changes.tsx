import type { UseQueryResult } from "@tanstack/react-query";
import { lazy, Suspense, type ReactNode } from "react";
import { Loaded, Loading } from "@/shared/ui/states";
import type { Changes as Data } from "../model/api";

const DiffView = lazy(() => import("./DiffView"));

export function Changes({ query, tools }: { query: UseQueryResult<Data>; tools?: ReactNode }) {
  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={query}>{(changes) => <DiffView changes={changes} tools={tools} />}</Loaded>
    </Suspense>
  );
}
