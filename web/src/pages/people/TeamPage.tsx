import { Plus, Users } from "lucide-react";
import { useState, type ComponentProps, type ReactElement } from "react";
import { useBoard } from "@/features/people/team/model/api";
import { readBoardView, type BoardView } from "@/features/people/team/model/view";
import { BoardFilters } from "@/features/people/team/ui/BoardFilters";
import { CardDialog, NewCardDialog, type Fields } from "@/features/people/team/ui/CardDialog";
import { Columns } from "@/features/people/team/ui/Columns";
import { MembersDialog } from "@/features/people/team/ui/MembersDialog";
import { Timeline } from "@/features/people/team/ui/Timeline";
import { useView } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import "@/features/people/team/ui/team.css";

export function TeamPage(): ReactElement {
  const [view, { change }] = useView(readBoardView);
  const [opened, open] = useState<string>();
  const [adding, setAdding] = useState<Fields>();
  const [managing, setManaging] = useState(false);

  // With the filters' values, so that the new card is seen.
  const add = (column?: Fields["column"]) =>
    setAdding({ column, project: view.project, assignee: view.assignee });

  return (
    <Page
      title="Team board"
      actions={
        <>
          <Button icon={Users} onClick={() => setManaging(true)}>
            Members
          </Button>
          <Button variant="primary" icon={Plus} onClick={() => add()}>
            New card
          </Button>
        </>
      }
    >
      <div className="stack">
        <BoardFilters view={view} onChange={change} />
        {view.view ? (
          <Timeline view={view} onChange={change} onOpen={open} />
        ) : (
          <Board view={view} onOpen={open} onAdd={add} />
        )}
      </div>
      {opened && <CardDialog id={opened} onClose={() => open(undefined)} />}
      {adding && <NewCardDialog preset={adding} onClose={() => setAdding(undefined)} />}
      {managing && <MembersDialog onClose={() => setManaging(false)} />}
    </Page>
  );
}

function Board({
  view,
  ...rest
}: { view: BoardView } & Omit<ComponentProps<typeof Columns>, "board">) {
  return <Loaded query={useBoard(view)}>{(board) => <Columns board={board} {...rest} />}</Loaded>;
}
