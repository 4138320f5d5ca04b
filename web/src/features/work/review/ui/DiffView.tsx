import "react-diff-view/style/index.css";
import { useId, type ReactNode } from "react";
import { useNarrow } from "@/shared/lib/media";
import { oneOf, remembered, useStore } from "@/shared/lib/store";
import { plural } from "@/shared/lib/text";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import type { Changes } from "../model/api";
import { FileDiff, previewSource } from "./FileDiff";
import { FileTree } from "./FileTree";
import { LineCounts } from "./LineCounts";
import "./diff.css";

const diffLayout = remembered("diff-layout", (saved) => oneOf(["unified", "split"], saved));

interface DiffViewProps {
  changes: Changes;
  tools?: ReactNode;
  whenEmpty?: string;
}

export default function DiffView({
  changes,
  tools,
  whenEmpty = "What the agent edits shows here as it works.",
}: DiffViewProps) {
  const { files, total_files } = changes;
  const chosenLayout = useStore(diffLayout);
  const narrow = useNarrow();
  const id = useId();
  const sum = (key: "additions" | "deletions") => files.reduce((n, file) => n + file[key], 0);
  return (
    <div className="stack">
      <div className="cluster">
        <p className="grow">
          {plural(total_files, "file")} changed{" "}
          <LineCounts additions={sum("additions")} deletions={sum("deletions")} />
        </p>
        {tools}
        {!narrow && (
          <Segmented
            label="Layout"
            value={chosenLayout}
            options={{ unified: "Unified", split: "Split" }}
            onChange={diffLayout.set}
          />
        )}
      </div>
      {files.length < total_files && (
        <Notice tone="attention">Only the first {plural(files.length, "file")} are shown.</Notice>
      )}
      {files.length === 0 ? (
        <Empty title="No changes">{whenEmpty}</Empty>
      ) : (
        <div className="review">
          <FileTree
            files={files}
            onPick={(index) => document.getElementById(`${id}-${index}`)?.scrollIntoView()}
          />
          <div className="stack">
            {files.map((file, index) => (
              <FileDiff
                key={file.path}
                id={`${id}-${index}`}
                file={file}
                {...previewSource(changes, file)}
                layout={narrow ? "unified" : chosenLayout}
              />
            ))}
          </div>
        </div>
      )}
    </div>
  );
}
