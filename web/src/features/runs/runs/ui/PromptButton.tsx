import { ScrollText } from "lucide-react";
import { useState } from "react";
import { IconButton } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { CodeBlock } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { useLaunchPrompt } from "../model/api";
import "./runs.css";

interface LaunchProps {
  runId: string;
  launchId: string;
}

export function PromptButton(launch: LaunchProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton label="What it was told" icon={ScrollText} onClick={() => setOpen(true)} />
      {open && <PromptDialog {...launch} onClose={() => setOpen(false)} />}
    </>
  );
}

export function PromptDialog({ runId, launchId, onClose }: LaunchProps & { onClose: () => void }) {
  return (
    <Dialog
      title="What it was told"
      description="The exact words of this launch. Later ones are among the run’s messages."
      onClose={onClose}
    >
      <Loaded query={useLaunchPrompt(runId, launchId)}>
        {({ prompt, instructions }) =>
          Object.entries({ "First message": prompt, "Standing instructions": instructions }).map(
            ([heading, text]) => (
              <section key={heading} className="stack tight told">
                <h3 className="eyebrow">{heading}</h3>
                {text ? <CodeBlock>{text}</CodeBlock> : <p className="faint">None.</p>}
              </section>
            ),
          )
        }
      </Loaded>
    </Dialog>
  );
}
