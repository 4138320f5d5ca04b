import { Link } from "@tanstack/react-router";
import { GitCompareArrows, GitMerge, GitPullRequestArrow, Scissors, Trash2 } from "lucide-react";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Menu } from "@/shared/ui/Menu";
import type { Commit } from "../model/api";
import type { LaneRow } from "../model/lanes";
import type { Proposal } from "./OperationDialog";

const PLACES = { branch: "refs/heads/", remote: "refs/remotes/", tag: "refs/tags/" };
const COLOURS = ["brass", "blue", "green", "violet", "red"];
const [LANE_PX, ROW_PX, WIDEST_PX] = [14, 52, 140];
const MOST_REFS = 3;

interface CommitRowProps {
  project: string;
  commit: Commit;
  lanes: LaneRow;
  /** How many lanes the whole graph has. */
  width: number;
  onPropose: (proposal: Proposal) => void;
  onCompare: (revision: string) => void;
  onDeleteBranch: (name: string) => void;
}

export function CommitRow({ project, commit, lanes, width, ...actions }: CommitRowProps) {
  const { id, refs, subject } = commit;
  const [named] = refs.flatMap(({ kind, name }) =>
    kind === "head" ? [] : [{ revision: PLACES[kind] + name, label: name }],
  );
  const itself = { revision: id, label: shortCommit(id) };
  const propose = (kind: Proposal["kind"]) => () =>
    actions.onPropose({ kind, ...(kind === "drop" ? itself : (named ?? itself)) });
  return (
    <li className="row" style={{ height: ROW_PX }}>
      <Lanes row={lanes} width={width} />
      <div className="grow">
        <Link to="." search={{ project, tab: "graph", commit: id }} className="row-link">
          {subject || "(no message)"}
        </Link>
        <p className="commit-facts">
          <Refs refs={refs} />
          <span className="meta">
            <code>{shortCommit(id)}</code>
            <span>{commit.author}</span>
            <Ago time={commit.time} />
          </span>
        </p>
      </div>
      <Menu
        label={`Actions for ${subject}`}
        items={[
          {
            label: "Compare with…",
            icon: GitCompareArrows,
            act: () => actions.onCompare(id),
          },
          { label: "Merge into…", icon: GitMerge, act: propose("merge") },
          { label: "Rebase onto this…", icon: GitPullRequestArrow, act: propose("rebase") },
          commit.parents.length === 1 && {
            label: "Drop commit…",
            icon: Scissors,
            danger: true,
            act: propose("drop"),
          },
          ...refs.map(
            ({ kind, name, current }) =>
              kind === "branch" &&
              !current && {
                label: `Delete ${name}…`,
                icon: Trash2,
                danger: true,
                act: () => actions.onDeleteBranch(name),
              },
          ),
        ]}
      />
    </li>
  );
}

export function Refs({ refs, most = MOST_REFS }: { refs: Commit["refs"]; most?: number }) {
  return (
    <>
      {refs.slice(0, most).map(({ name, kind, current }) => (
        <code
          key={kind + name}
          className="ref"
          data-kind={kind}
          data-current={current}
          title={kind}
        >
          {name}
        </code>
      ))}
      {refs.length > most && <code className="ref">+{refs.length - most}</code>}
    </>
  );
}

function Lanes({ row, width }: { row: LaneRow; width: number }) {
  const step = Math.min(LANE_PX, WIDEST_PX / width);
  const x = (lane: number) => LANE_PX / 2 + lane * step;
  const colour = (lane: number) => `var(--${COLOURS[lane % COLOURS.length]})`;
  const [dot, middle] = [x(row.dot), ROW_PX / 2];
  const lines = [
    ...row.passing.map((lane) => [lane, `M${x(lane)} 0V${ROW_PX}`] as const),
    ...row.arriving.map(
      (lane) => [lane, `M${x(lane)} 0Q${x(lane)} ${middle} ${dot} ${middle}`] as const,
    ),
    ...row.leaving.map(
      (lane) => [lane, `M${x(lane)} ${ROW_PX}Q${x(lane)} ${middle} ${dot} ${middle}`] as const,
    ),
  ];
  return (
    <svg width={x(width - 1) + LANE_PX / 2} height={ROW_PX} aria-hidden>
      {lines.map(([lane, path], index) => (
        <path key={index} d={path} stroke={colour(lane)} strokeWidth={1.6} fill="none" />
      ))}
      <circle cx={dot} cy={middle} r={4.5} fill={colour(row.dot)} stroke="var(--surface)" />
    </svg>
  );
}
