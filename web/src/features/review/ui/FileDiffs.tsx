import "react-diff-view/style/index.css";
import { useId } from "react";
import type { ChangedFile } from "../model/api";
import { FileDiff } from "./FileDiff";
import "./diff.css";

/** A diff with no tools around it, for a narrow column. */
export default function FileDiffs({ files }: { files: ChangedFile[] }) {
  const id = useId();
  if (files.length === 0) return <p className="nothing">No changes.</p>;
  return files.map((file, index) => (
    <FileDiff key={file.path} id={`${id}-${index}`} file={file} layout="unified" />
  ));
}
