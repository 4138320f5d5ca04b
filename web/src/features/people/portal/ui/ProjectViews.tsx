import { Shown } from "@/features/people/enduser/ui/Problem";
import { Html } from "@/features/base/markdown/ui/Html";
import { Empty } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useReleases, useWork, type Project } from "../model/client";
import { useDate, usePortalWords } from "../model/words";
import { ShowMore } from "./ShowMore";
import "@/features/base/markdown/ui/markdown.css";

const LOOKS = {
  in_progress: { label: "In progress", tone: "working" },
  planned: { label: "Planned", tone: "quiet" },
  done: { label: "Done", tone: "complete" },
} as const;

export function Progress({ project }: { project: Project }) {
  const [t, date] = [usePortalWords(), useDate()];
  const work = useWork(project.id);
  const { done, in_progress, planned } = project;
  const total = done + in_progress + planned;
  if (total === 0) return <Empty title={t("No work to show yet")} />;
  return (
    <div className="stack">
      <p className="lede">{t("{} of {} done", done, total)}</p>
      <div className="portal-bar" aria-hidden>
        <i data-tone="complete" style={{ flexGrow: done }} />
        <i data-tone="working" style={{ flexGrow: in_progress }} />
        <i style={{ flexGrow: planned }} />
      </div>
      <Shown query={work}>
        {(items) => (
          <ul className="card rows">
            {items.map(({ title, status, done_at }, index) => (
              <li key={index} className="row">
                <div className="grow prose">
                  {title ?? <span className="faint">{t("Technical work")}</span>}
                  {done_at && <p className="meta">{date(done_at)}</p>}
                </div>
                <Badge tone={LOOKS[status].tone} label={t(LOOKS[status].label)} />
              </li>
            ))}
          </ul>
        )}
      </Shown>
      <ShowMore list={work} />
    </div>
  );
}

export function Updates({ project }: { project: string }) {
  const [t, date] = [usePortalWords(), useDate()];
  const releases = useReleases(project);
  return (
    <div className="stack">
      <Shown query={releases}>
        {(items) =>
          items.length === 0 ? (
            <Empty title={t("No updates yet")}>{t("Release notes will appear here.")}</Empty>
          ) : (
            items.map(({ title, html, created_at }, index) => (
              <article key={index} className="card padded stack">
                <header>
                  <h3 className="portal-title prose">{title ?? t("Updates")}</h3>
                  <p className="meta">{date(created_at)}</p>
                </header>
                <Html html={html} />
              </article>
            ))
          )
        }
      </Shown>
      <ShowMore list={releases} />
    </div>
  );
}
