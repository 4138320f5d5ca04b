import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { Empty } from "@/shared/ui/states";
import { ClusterDialog, HubDialog, JoinDialog } from "./dialogs";

export function NoHub() {
  const [dialog, setDialog] = useState<"hub" | "join" | "cluster">();
  const close = () => setDialog(undefined);
  return (
    <>
      <Empty
        title="Not connected to a hub"
        action={
          <div className="cluster">
            <Button variant="primary" onClick={() => setDialog("hub")}>
              Start a hub
            </Button>
            <Button onClick={() => setDialog("join")}>Join a hub</Button>
            <Button onClick={() => setDialog("cluster")}>Use your own cluster</Button>
          </div>
        }
      >
        Machines that join one hub share a backlog, and each still works offline.
      </Empty>
      {dialog === "hub" && <HubDialog onClose={close} />}
      {dialog === "join" && <JoinDialog onClose={close} />}
      {dialog === "cluster" && <ClusterDialog onClose={close} />}
    </>
  );
}
