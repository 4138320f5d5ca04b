import { lazy, Suspense, type ReactNode } from "react";
import { whenServerIsUp } from "@/shared/api/outage";
import { Loaded, Loading } from "@/shared/ui/states";
import type { Changes as Data } from "../model/api";

const DiffView = lazy(whenServerIsUp(() => import("./DiffView")));

interface ChangesProps {
  query: Parameters<typeof Loaded<Data>>[0]["query"];
  tools?: ReactNode;
  whenEmpty?: string;
}

export function Changes({ query, ...rest }: ChangesProps) {
  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={query}>{(changes) => <DiffView changes={changes} {...rest} />}</Loaded>
    </Suspense>
  );
}
