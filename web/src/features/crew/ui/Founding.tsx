import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { Empty } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useBlueprint, useOpenGate, type Crew } from "../model/api";
import { useCrewView } from "../model/view";
import { MailDialog } from "./Compose";

export function Invitation({ onSetUp, onSpawn }: { onSetUp: () => void; onSpawn: () => void }) {
  return (
    <Empty
      title="This project has no crew"
      action={
        <div className="cluster">
          <Button variant="primary" onClick={onSetUp}>
            Set up a crew
          </Button>
          <Button onClick={onSpawn}>Spawn one specialist</Button>
        </div>
      }
    >
      Specialists each own a part of the code, remember what they learn, and work together by mail.
      A coordinator can read the code and propose a crew.
    </Empty>
  );
}

const GATES = {
  exploring: {
    gate: "agree",
    busy: "Step 1 of 2: overview- is reading the code, and will write a spec.",
    ready: "Step 1 of 2: the spec is ready. Does it describe your system?",
    verb: "Agree",
    subject: "Changes to the spec",
  },
  designing: {
    gate: "accept",
    busy: "Step 2 of 2: overview- is drawing the architecture, and will propose a crew.",
    ready: "Step 2 of 2: a crew is proposed. Accepting adds it, and lands who owns what.",
    verb: "Accept",
    subject: "Changes to the proposal",
  },
} as const;

/** How far the setup is, and the step that waits for you. */
export function Gate({ crew, phase }: { crew: Crew; phase: keyof typeof GATES }) {
  const blueprint = useBlueprint(crew.id).data;
  const open = useOpenGate(crew.id);
  const [{ tab }, { show }] = useCrewView();
  const [isMailing, setMailing] = useState(false);
  const { gate, busy, ready, verb, subject } = GATES[phase];
  const isReady = phase === "exploring" ? !!blueprint?.spec : !!blueprint?.proposal.length;
  const problem = phase === "designing" && blueprint?.problem;
  const actions = (
    <div className="cluster">
      <Button onClick={() => setMailing(true)}>Ask for changes</Button>
      {isReady && (
        <Button
          variant="primary"
          busy={open.isPending}
          onClick={() => (tab === "blueprint" ? open.mutate(gate) : show({ tab: "blueprint" }))}
        >
          {tab === "blueprint" ? verb : "Read it"}
        </Button>
      )}
    </div>
  );
  return (
    <>
      <Notice
        tone={problem ? "failed" : isReady ? "attention" : "working"}
        action={(isReady || problem) && actions}
      >
        {problem ? `The proposal cannot be accepted. ${problem}` : isReady ? ready : busy}
      </Notice>
      {isMailing && <MailDialog crew={crew} subject={subject} onClose={() => setMailing(false)} />}
    </>
  );
}
