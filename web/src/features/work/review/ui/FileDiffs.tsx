import "react-diff-view/style/index.css";
import { useId } from "react";
import type { Changes } from "../model/api";
import { FileDiff, previewSource } from "./FileDiff";
import "./diff.css";

/** A diff with no tools around it, for a narrow column. */
export default function FileDiffs({ changes }: { changes: Changes }) {
  const { files } = changes;
  const id = useId();
  if (files.length === 0) return <p className="nothing">No changes.</p>;
  return files.map((file, index) => (
    <FileDiff
      key={file.path}
      id={`${id}-${index}`}
      file={file}
      {...previewSource(changes, file)}
      layout="unified"
    />
  ));
}
