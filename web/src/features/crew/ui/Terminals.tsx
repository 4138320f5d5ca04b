import { lazy, Suspense } from "react";
import { whenServerIsUp } from "@/shared/api/outage";
import { useNarrow } from "@/shared/lib/media";
import { Loading } from "@/shared/ui/states";
import type { Crew } from "../model/api";
import { Chosen } from "./Chosen";
import { Pane } from "./Pane";

const Dock = lazy(whenServerIsUp(() => import("./Dock")));

export function Terminals({ crew }: { crew: Crew }) {
  return useNarrow() ? (
    <Chosen crew={crew} tab="terminals">
      {(specialist) => <Pane key={specialist.prefix} crew={crew} specialist={specialist} />}
    </Chosen>
  ) : (
    <Suspense fallback={<Loading />}>
      <Dock crew={crew} />
    </Suspense>
  );
}
