import { useNavigate } from "@tanstack/react-router";
import { Command } from "cmdk";
import { FolderPlus, NotebookPen, PanelLeft, Plus, SquareTerminal } from "lucide-react";
import { Dialog } from "radix-ui";
import { useState } from "react";
import { useTasks } from "@/features/work/tasks/model/api";
import { taskLook } from "@/features/work/tasks/model/status";
import { openDialog } from "@/pages/dialogs";
import { useNarrow } from "@/shared/lib/media";
import { Badge } from "@/shared/ui/status";
import { PLACES } from "./places";
import { useIsShown } from "./useIsShown";

const ACTIONS = [
  { label: "New task", icon: Plus, dialog: "task", keys: "n" },
  { label: "New project", icon: FolderPlus, dialog: "project", keys: "" },
  { label: "New terminal", icon: SquareTerminal, dialog: "terminal", keys: "" },
  { label: "More areas", icon: PanelLeft, dialog: "areas", keys: "" },
  { label: "Unsent text", icon: NotebookPen, dialog: "unsent", keys: "" },
] as const;

export function Palette({ onClose }: { onClose: () => void }) {
  const [search, setSearch] = useState("");
  const navigate = useNavigate();
  const narrow = useNarrow();
  const isShown = useIsShown();
  const found = useTasks({ q: search || undefined, limit: 8 });
  const matches = ({ label }: { label: string }) =>
    label.toLowerCase().includes(search.trim().toLowerCase());
  // On a phone this is the "More" menu, and the first four are in the bar beneath it.
  const places = search ? PLACES.filter(matches) : PLACES.slice(narrow ? 4 : 0).filter(isShown);
  const actions = ACTIONS.filter(matches);
  const tasks = found.isPlaceholderData ? [] : (found.data?.items ?? []);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className="dialog palette"
          aria-describedby={undefined}
          onOpenAutoFocus={(event) => narrow && event.preventDefault()}
        >
          <Dialog.Title className="visually-hidden">Find or do</Dialog.Title>
          <Command
            label="Find a task, conversation, file name, page or action"
            shouldFilter={false}
            loop
          >
            <Command.Input
              placeholder="Find a task, page or action"
              maxLength={200}
              value={search}
              onValueChange={setSearch}
            />
            <Command.List>
              {!found.isFetching && <Command.Empty>Nothing matches.</Command.Empty>}
              {actions.map(({ label, icon: Icon, dialog, keys }) => (
                <Command.Item
                  key={label}
                  value={label}
                  className="menu-item"
                  onSelect={() => openDialog.set(dialog)}
                >
                  <Icon /> <span className="grow">{label}</span>
                  {keys && <kbd className="wide-only">{keys}</kbd>}
                </Command.Item>
              ))}
              {places.map(({ to, label, icon: Icon, letter }) => (
                <Command.Item
                  key={to}
                  value={to}
                  className="menu-item"
                  onSelect={() => {
                    onClose();
                    void navigate({ to });
                  }}
                >
                  <Icon /> <span className="grow">{label}</span>
                  <kbd className="wide-only">g {letter}</kbd>
                </Command.Item>
              ))}
              {tasks.length > 0 && (
                <Command.Group heading="Newest tasks">
                  {tasks.map((task) => (
                    <Command.Item
                      key={task.id}
                      value={task.id}
                      className="menu-item"
                      onSelect={() => {
                        onClose();
                        void navigate({ to: "/tasks/$taskId", params: { taskId: task.id } });
                      }}
                    >
                      <span className="grow prose">{task.title}</span>
                      <Badge {...taskLook(task)} />
                    </Command.Item>
                  ))}
                </Command.Group>
              )}
            </Command.List>
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
