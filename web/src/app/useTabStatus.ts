import { useEffect } from "react";
import { useInbox } from "@/features/work/inbox/model/useInbox";
import { useLiveRuns } from "@/features/runs/runs/model/api";
import { mostUrgent, runLook } from "@/features/runs/runs/model/status";
import { taskLook } from "@/features/work/tasks/model/status";
import type { Tone } from "@/shared/ui/status";

/** The tab's title and icon tell the most urgent state, so that it can be left in the background. */
export function useTabStatus(): Tone {
  const runs = (useLiveRuns().data ?? []).map((run) => runLook(run).tone);
  const calls = (useInbox().data ?? []).map((entry) =>
    "task" in entry ? taskLook(entry.task).tone : "attention",
  );
  const working = runs.filter((tone) => tone === "working").length;
  const title = [
    calls.length > 0 && `(${calls.length}) Needs you`,
    working > 0 && `${working} working`,
    "Dalang",
  ]
    .filter(Boolean)
    .join(" · ");
  const tone = mostUrgent([...runs, ...calls]);
  useEffect(() => {
    document.title = title;
    document.querySelector("link[rel=icon]")?.setAttribute("href", `/icons/${tone}.svg`);
  }, [title, tone]);
  return tone;
}
