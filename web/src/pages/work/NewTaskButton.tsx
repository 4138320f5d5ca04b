import { Plus } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { openDialog } from "../dialogs";

export function NewTaskButton() {
  return (
    <Button variant="primary" icon={Plus} onClick={() => openDialog.set("task")}>
      New task
    </Button>
  );
}
