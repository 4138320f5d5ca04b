import { useMutation } from "@tanstack/react-query";
import { FolderInput, Undo2 } from "lucide-react";
import { toast } from "sonner";
import type { Task } from "@/features/work/tasks/model/api";
import { ApiError, request } from "@/shared/api/client";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { ConfirmDialog } from "@/shared/ui/Dialog";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { useTry } from "../model/api";

type Asked = { undo: boolean; confirm?: boolean };

/** Offers a try where `offer` is set. One that stands is shown either way. */
export function TryPanel({ task, offer }: { task: Task; offer: boolean }) {
  const { data: tried } = useTry(task.project_id, task.id);
  const act = useMutation({
    meta: { inline: true },
    async mutationFn({ undo, confirm = false }: Asked) {
      const path = { project_id: task.project_id, task_id: task.id };
      if (!undo)
        return void (await request("post", "/api/tasks/{task_id}/try", {
          path,
          body: { confirm },
        }));
      const { copies } = await request("delete", "/api/projects/{project_id}/try", {
        path,
        query: { confirm },
      });
      toast(copies ? `Your other versions are in ${copies}.` : "Your checkout is as it was.");
    },
  });
  const isTried = tried?.task_id === task.id;
  if (!isTried && !(offer && task.branch && task.outcome !== "landed")) return null;

  const asks = act.error instanceof ApiError && act.error.code === "confirmation_needed";
  const button = (undo: boolean, label: string) => (
    <Button
      icon={undo ? Undo2 : FolderInput}
      busy={act.isPending}
      onClick={() => act.mutate({ undo })}
    >
      {label}
    </Button>
  );
  return (
    <>
      {isTried ? (
        <Notice tone="attention" action={button(true, "Undo the try")}>
          Your checkout has this work, uncommitted, in {plural(tried.files.length, "file")}.
          {tried.replaced.length > 0 &&
            ` Your changes to ${tried.replaced.join(", ")} are set aside.`}
          {tried.left_out.length > 0 && ` It lacks ${tried.left_out.join(", ")}.`}
        </Notice>
      ) : (
        <Notice tone="quiet" action={button(false, "Try in my checkout")}>
          See it where your dev server already runs{tried && ", in place of the task tried there"}.
        </Notice>
      )}
      {asks ? (
        <ConfirmDialog
          title="Move your edits out?"
          impact={act.error!.message}
          verb="Go ahead"
          act={() => queueMicrotask(() => act.mutate({ ...act.variables!, confirm: true }))}
          onClose={act.reset}
        />
      ) : (
        <ErrorNotice error={act.error} />
      )}
    </>
  );
}
