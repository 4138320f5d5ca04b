import { use, useMemo, type ReactNode } from "react";
import {
  Diff,
  getChangeKey,
  type ChangeData,
  type EventMap,
  type HunkData,
  type HunkTokens,
  type ViewType,
} from "react-diff-view";
import { LineNotesContext, placeOf, quoted } from "../model/notes";

interface DiffLinesProps {
  path: string;
  hunk: HunkData;
  /** Every line of the file's patch, of which `hunk` may be a part. */
  lines: ChangeData[];
  layout: ViewType;
  tokens?: HunkTokens;
}

/** Its props to `Diff` stay the same unless it has notes, so a comment redraws no other lines. */
export function DiffLines({ path, hunk, lines, layout, tokens }: DiffLinesProps) {
  const { pick, oldSide, render } = use(LineNotesContext) ?? {};
  const hunks = useMemo(() => [hunk], [hunk]);
  const events = useMemo(
    (): EventMap | undefined =>
      pick && {
        onClick: ({ change }) => {
          const selecting = getSelection()?.type === "Range";
          if (change && !selecting && (oldSide || change.type !== "delete")) {
            pick(quoted(path, change));
          }
        },
      },
    [path, pick, oldSide],
  );
  const widgets = hunk.changes.flatMap((change): [string, ReactNode][] => {
    const note = render?.(placeOf(path, change), (by) => {
      const open = lines.filter(({ type }) => oldSide || type !== "delete");
      const next = open[open.indexOf(change) + by];
      return next && quoted(path, next);
    });
    return note ? [[getChangeKey(change), note]] : [];
  });
  return (
    <Diff
      viewType={layout}
      diffType="modify"
      className={pick && "takes-comments"}
      hunks={hunks}
      tokens={tokens}
      gutterEvents={events}
      codeEvents={events}
      widgets={widgets.length > 0 ? Object.fromEntries(widgets) : undefined}
    />
  );
}
