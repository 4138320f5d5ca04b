import { ArrowDownToLine, ArrowLeft, GitCompareArrows, X } from "lucide-react";
import { useMemo, useState } from "react";
import { Button, IconButton } from "@/shared/ui/Button";
import { Empty, Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useDeleteBranch, useGraph } from "../model/api";
import { layOut } from "../model/lanes";
import { useCodeView } from "../model/view";
import { branchDeletion } from "./Branches";
import { CommitRow } from "./CommitRow";
import { CommitView, CompareDialog, Comparison } from "./CommitView";
import { FetchButton } from "./FetchButton";
import { OperationDialog, type Proposal } from "./OperationDialog";
import { Operations } from "./Operations";
import "./code.css";

export function Graph({ project }: { project: string }) {
  const [{ commit, before, after }, { show }] = useCodeView();
  const graph = useGraph(project);
  const deleteBranch = useDeleteBranch(project);
  const [confirmation, confirm] = useConfirm();
  const [proposal, propose] = useState<Proposal>();
  const [comparing, compare] = useState<string>();
  const { commits, lanes, width } = useMemo(() => {
    // A commit made between two pages repeats the last row of the first.
    const all = graph.data?.pages.flatMap((page) => page.commits) ?? [];
    const commits = [...new Map(all.map((each) => [each.id, each])).values()];
    const lanes = layOut(commits);
    const width = lanes.reduce((most, row) => Math.max(most, row.dot, ...row.leaving), 0) + 1;
    return { commits, lanes, width };
  }, [graph.data]);
  const detail = commit ? (
    <CommitView project={project} rev={commit} />
  ) : (
    before && after && <Comparison project={project} before={before} after={after} />
  );

  return (
    <>
      <div className="cluster code-tools">
        <Button icon={GitCompareArrows} onClick={() => compare("")}>
          Compare
        </Button>
        <FetchButton project={project} />
        <Button icon={ArrowDownToLine} onClick={() => propose({ kind: "pull" })}>
          Pull
        </Button>
      </div>
      <div className="code-split graph" data-open={!!detail}>
        <div className="stack">
          <Operations project={project} />
          <Loaded query={graph}>
            {() =>
              commits.length === 0 ? (
                <Empty title="No commits" />
              ) : (
                <ol className="card commits" aria-label="Commits">
                  {commits.map((each, index) => (
                    <CommitRow
                      key={each.id}
                      project={project}
                      commit={each}
                      lanes={lanes[index]!}
                      width={width}
                      onPropose={propose}
                      onCompare={compare}
                      onDeleteBranch={(name) => confirm(branchDeletion(name, deleteBranch.mutate))}
                    />
                  ))}
                </ol>
              )
            }
          </Loaded>
          {graph.hasNextPage && (
            <Button busy={graph.isFetchingNextPage} onClick={() => void graph.fetchNextPage()}>
              Older commits
            </Button>
          )}
        </div>
        {detail && (
          <div key={commit} className="stack code-detail">
            <Button className="narrow-only" icon={ArrowLeft} onClick={() => show({})}>
              Commits
            </Button>
            <IconButton
              className="wide-only close"
              label="Close"
              icon={X}
              onClick={() => show({})}
            />
            {detail}
          </div>
        )}
      </div>
      {proposal && (
        <OperationDialog project={project} {...proposal} onClose={() => propose(undefined)} />
      )}
      {comparing !== undefined && (
        <CompareDialog
          project={project}
          before={comparing}
          after={commit ?? "HEAD"}
          onClose={() => compare(undefined)}
        />
      )}
      {confirmation}
    </>
  );
}
