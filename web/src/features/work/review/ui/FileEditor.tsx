import { useEffect, useRef, useState } from "react";
import { ApiError, request, type Schemas } from "@/shared/api/client";
import { useAction, useGet } from "@/shared/api/hooks";
import { dropDraft, keepDraft, readDraft } from "@/shared/lib/drafts";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { mountEditor } from "../model/editor";
import "./diff.css";
import "./editor.css";

type File = Schemas["EditedFile"];
const TEXT = "text file";

interface Props {
  taskId: string;
  path: string;
  onClose: () => void;
}

export default function FileEditor({ taskId, path, onClose }: Props) {
  const [round, setRound] = useState(0);
  const file = useGet("/api/tasks/{task_id}/file", {
    path: { task_id: taskId },
    query: { path },
    keyedBy: round,
    gcTime: 0,
  });
  const again = () => setRound(round + 1);
  return (
    <Dialog title={path} description={null} onClose={onClose}>
      <Loaded query={file}>
        {(opened) => <Editor key={round} {...{ taskId, opened, again, onClose }} />}
      </Loaded>
    </Dialog>
  );
}

interface EditorProps extends Omit<Props, "path"> {
  opened: File;
  /** Opens the file as it is now. */
  again: () => void;
}

function Editor({ taskId, opened, again, onClose }: EditorProps) {
  const name = `edit of ${opened.path} in ${taskId}`;
  // A draft keeps the version that it began from, so that it cannot undo a later change either.
  const [start] = useState<File>(() => {
    const { [TEXT]: text = opened.text, version = opened.version } = readDraft(name);
    return { path: opened.path, text, version };
  });
  const [box, text] = [useRef<HTMLDivElement>(null), useRef(start.text)];
  const inTask = { task_id: taskId };
  const save = useAction("put", "/api/tasks/{task_id}/file", {
    path: inTask,
    inline: true,
    onSuccess: (_, sent) => {
      if (sent.text !== text.current) return; // more was typed meanwhile
      dropDraft(name);
      onClose();
    },
  });
  const version = useRef(start.version);
  useEffect(() => {
    version.current = save.data?.version ?? version.current;
  }, [save.data]);

  useEffect(() => {
    const editor = mountEditor(box.current!, start, (typed) => {
      text.current = typed;
      keepDraft(name, { [TEXT]: typed, version: version.current });
    });
    editor.focus();
    return () => editor.destroy();
  }, [box, name, start, text]);

  const send = (over = version.current) =>
    save.mutate({ path: start.path, text: text.current, version: over });
  const overwrite = () =>
    request("get", "/api/tasks/{task_id}/file", { path: inTask, query: { path: start.path } }).then(
      (newer) => send(newer.version),
      () => send(),
    );
  function startAgain() {
    keepDraft(`earlier ${name}`, { [TEXT]: text.current });
    dropDraft(name);
    again();
  }
  const isStale = save.error instanceof ApiError && save.error.code === "file_changed";
  const isRestored = start.text !== opened.text && !save.data;
  return (
    <div
      className="file-editor stack"
      onKeyDown={(event) => {
        if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        send();
      }}
    >
      {isRestored && <Notice tone="attention">Your unsaved edit is back.</Notice>}
      <div ref={box} className="editor-box" />
      <ErrorNotice error={save.error} />
      <div className="form-actions">
        {(isStale || isRestored) && <Button onClick={startAgain}>Start from the file</Button>}
        {isStale ? (
          <Button variant="danger" onClick={() => void overwrite()}>
            Replace it with mine
          </Button>
        ) : (
          <Button variant="primary" busy={save.isPending} onClick={() => send()}>
            Save
          </Button>
        )}
      </div>
    </div>
  );
}
