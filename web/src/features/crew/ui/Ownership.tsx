import { Link } from "@tanstack/react-router";
import { File, Folder } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, Notice } from "@/shared/ui/status";
import { useOwnership, type Crew, type OwnershipMap, type Specialist } from "../model/api";
import { useCrewView } from "../model/view";
import { globOf, nameOf } from "../model/words";
import { colorOf, Name } from "./Name";

const APPROVED_AT_ONCE = 100;

interface MapProps {
  crew: Crew;
  map: OwnershipMap;
}

export function Ownership({ crew }: { crew: Crew }) {
  const [{ project = crew.id, folder }] = useCrewView();
  return (
    <Loaded query={useOwnership(project, folder)}>
      {(map) => (
        <div className="stack loose crew-sheet">
          {map.problem && (
            <Notice tone="failed">{`${map.problem} Its last good version is in use.`}</Notice>
          )}
          {crew.specialists
            .filter(({ trespasses }) => trespasses.length > 0)
            .map((each) => (
              <ChangesToOthersFiles key={each.prefix} specialist={each} />
            ))}
          <Folders crew={crew} map={map} />
          <Owners crew={crew} map={map} />
          <Approvals crew={crew} map={map} />
          <div className="stack">
            <Paths title="Unowned files, which anyone may change" count={map.unowned_count}>
              {map.unowned.map((path) => (
                <li key={path}>
                  <code>{path}</code>
                </li>
              ))}
            </Paths>
            <Paths title="Files with more than one owner" count={map.ambiguous_count}>
              {map.ambiguous.map(({ path, owners }) => (
                <li key={path}>
                  <code>{path}</code> <span className="faint">{owners.join(" and ")}</span>
                </li>
              ))}
            </Paths>
          </div>
        </div>
      )}
    </Loaded>
  );
}

function ChangesToOthersFiles({ specialist }: { specialist: Specialist }) {
  const approve = useAction("post", "/api/crew/approvals", {
    query: { project: specialist.crew_id },
  });
  const { prefix, task_id, trespasses } = specialist;
  const shown = trespasses.slice(0, APPROVED_AT_ONCE);
  const button = (label: string, paths: string[]) => (
    <Button
      busy={approve.isPending}
      onClick={() => approve.mutate({ prefix, paths: paths.map(globOf) })}
    >
      {label}
    </Button>
  );
  return (
    <Section title={`${prefix} changed files of others`} count={trespasses.length}>
      <div className="cluster">
        <p className="faint grow">Its branch cannot land until these are undone or approved.</p>
        <Link
          to="/tasks/$taskId"
          params={{ taskId: task_id! }}
          search={{ tab: "changes" }}
          className="button"
        >
          Review
        </Link>
        {shown.length > 1 && button(`Approve these ${shown.length}`, shown)}
      </div>
      <ul className="card rows call" data-tone="attention">
        {shown.map((path) => (
          <li key={path} className="row">
            <code className="grow">{path}</code>
            {button("Approve", [path])}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Folders({ crew, map }: MapProps) {
  const [view] = useCrewView();
  const names = map.folder ? map.folder.split("/") : [];
  return (
    <Section title="Map">
      <nav className="cluster crumbs" aria-label="Folder" hidden={names.length === 0}>
        {["Top", ...names].map((name, depth) => (
          <Link
            key={depth}
            to="/crew"
            search={{ ...view, folder: names.slice(0, depth).join("/") || undefined }}
            className="link"
          >
            {name}
          </Link>
        ))}
      </nav>
      <ul className="card rows owned" aria-label="Files and folders">
        {map.entries.length === 0 && (
          <li className="row faint">The base branch has nothing here.</li>
        )}
        {map.entries.map(({ path, is_file, files, owners }) => {
          const shares = Object.entries(owners);
          const rest = shares.reduce((left, [, count]) => left - count, files);
          const tied = map.ambiguous.find((each) => each.path === path);
          const name = path.slice(path.lastIndexOf("/") + 1);
          return (
            <li key={path} className="row">
              {is_file ? <File /> : <Folder />}
              {is_file ? (
                <Link to="/code" search={{ project: map.project_id, path }} className="row-link">
                  {name}
                </Link>
              ) : (
                <Link to="/crew" search={{ ...view, folder: path }} className="row-link">
                  {name}
                </Link>
              )}
              <p className="meta grow">
                {shares.map(([prefix, count]) => (
                  <span key={prefix}>
                    <Name crew={crew} address={prefix} /> {!is_file && count}
                  </span>
                ))}
                {tied && <span className="warning">{tied.owners.join(" and ")} tie</span>}
                {rest > 0 && !tied && (
                  <span>{is_file ? "unowned" : `${rest} with no one owner`}</span>
                )}
              </p>
              <div className="shares wide-only">
                {shares.map(([prefix, count]) => (
                  <i key={prefix} style={{ flex: count, background: colorOf(crew, prefix) }} />
                ))}
                <span style={{ flex: rest }} />
              </div>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

function Owners({ crew, map: { owners } }: MapProps) {
  return (
    <Section title="Owners" count={owners.length}>
      {owners.length === 0 && (
        <p className="nothing">
          Nobody owns anything until <code>.dalang/ownership.yaml</code> is on the base branch. Ask
          overview- to write it.
        </p>
      )}
      <ul className="card rows" hidden={owners.length === 0}>
        {owners.map(({ prefix, globs, files, in_crew }) => (
          <li key={prefix} className="row">
            <div className="grow">
              <Name crew={crew} address={prefix} />
              <p className="meta clamped">
                <code className="prose">{globs.join("   ")}</code>
              </p>
            </div>
            {!in_crew && <Badge label="Not in the crew" tone="attention" />}
            <span className="faint">{plural(files, "file")}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Approvals({ crew, map: { approvals } }: MapProps) {
  return (
    approvals.length > 0 && (
      <Section title="Approvals" count={approvals.length}>
        <ul className="card rows">
          {approvals.map(({ prefix, glob, approver, created_at }) => (
            <li key={`${prefix} ${approver} ${glob}`} className="row">
              <div className="grow">
                <Name crew={crew} address={prefix} /> may change <code>{glob}</code>
                <p className="meta">
                  <span>{nameOf(approver)} approved it until its branch lands</span>
                  <Ago time={created_at} />
                </p>
              </div>
            </li>
          ))}
        </ul>
      </Section>
    )
  );
}

function Paths(props: { title: string; count: number; children: ReactNode[] }) {
  const { title, count, children } = props;
  return (
    count > 0 && (
      <details className="card padded">
        <summary>
          {title} ({count.toLocaleString()})
        </summary>
        <ul>
          {children}
          {count > children.length && <li className="faint">and {count - children.length} more</li>}
        </ul>
      </details>
    )
  );
}
