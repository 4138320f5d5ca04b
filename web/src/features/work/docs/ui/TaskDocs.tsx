import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { X } from "lucide-react";
import { useCallback, type ReactNode } from "react";
import { isMarkdown, type Target } from "@/features/base/markdown/model/links";
import { IconButton } from "@/shared/ui/Button";
import { Empty, Loaded } from "@/shared/ui/states";
import { useTaskDoc, useTaskDocs } from "../model/api";
import { DocView } from "./DocView";

interface Where {
  taskId: string;
  tab: "docs" | "terminal" | "conversation";
}

const useOpened = () => useSearch({ from: "/tasks/$taskId" }).doc;

/** `aside` is what can be done with them. */
export function TaskDocs({ taskId, aside }: { taskId: string; aside?: ReactNode }) {
  const opened = useOpened();
  return (
    <Loaded query={useTaskDocs(taskId)}>
      {([first]) => {
        const shown = opened ?? first?.path;
        return (
          <div className="library of-task">
            <div className="shelf">
              {aside}
              <Links taskId={taskId} tab="docs" shown={shown} />
            </div>
            {shown ? (
              <Reader taskId={taskId} tab="docs" path={shown} />
            ) : (
              <Empty title="No documents">
                The Markdown files that it writes, or that its text names, appear here.
              </Empty>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

/** Beside a run: the open document, or else `children` and links to the documents. */
export function DocsBeside({ taskId, tab, children }: Where & { children: ReactNode }) {
  const opened = useOpened();
  const navigate = useNavigate();
  if (!opened) {
    return (
      <>
        <Links taskId={taskId} tab={tab} />
        {children}
      </>
    );
  }
  const close = () => void navigate({ to: "/tasks/$taskId", params: { taskId }, search: { tab } });
  const actions = (
    <IconButton className="close" label="Close the document" icon={X} onClick={close} />
  );
  return <Reader taskId={taskId} tab={tab} path={opened} actions={actions} />;
}

function Links({ taskId, tab, shown }: Where & { shown?: string }) {
  const docs = useTaskDocs(taskId).data ?? [];
  if (docs.length === 0) return null;
  return (
    <nav aria-label="Documents of the task" className="task-docs">
      <h2 className="eyebrow">Documents</h2>
      {docs.map(({ path, relation }) => (
        <Link
          key={path}
          to="/tasks/$taskId"
          params={{ taskId }}
          search={{ tab, doc: path }}
          className="doc-link"
          data-shown={path === shown}
        >
          {path}
          <span className="meta">{relation}</span>
        </Link>
      ))}
    </nav>
  );
}

function Reader({ taskId, tab, path, actions }: Where & { path: string; actions?: ReactNode }) {
  const link = useCallback(
    ({ path: doc }: Target, words: ReactNode) =>
      isMarkdown(doc) ? (
        <Link to="/tasks/$taskId" params={{ taskId }} search={{ tab, doc }}>
          {words}
        </Link>
      ) : (
        <span title={doc}>{words}</span>
      ),
    [taskId, tab],
  );
  return <DocView query={useTaskDoc(taskId, path)} {...{ link, actions }} />;
}
