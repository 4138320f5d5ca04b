import { MessageSquarePlus } from "lucide-react";
import { use } from "react";
import { parseDiff } from "react-diff-view";
import { IconButton } from "@/shared/ui/Button";
import { LineNotesContext, quoted } from "../model/notes";

/** For keyboard users: it starts a comment on a file's first line, from where it can move. */
export function CommentButton({ path, patch }: { path: string; patch: string }) {
  const notes = use(LineNotesContext);
  if (!notes) return null;
  const start = () => {
    const first = parseDiff(patch)
      .flatMap((file) => file.hunks.flatMap((hunk) => hunk.changes))
      .find(({ type }) => notes.oldSide || type !== "delete");
    if (first) notes.pick(quoted(path, first));
  };
  return <IconButton label={`Comment on ${path}`} icon={MessageSquarePlus} onClick={start} />;
}
