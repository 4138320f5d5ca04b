import { BookOpen, Wrench } from "lucide-react";
import { useState } from "react";
import { Markdown } from "@/features/base/markdown/ui/Preview";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { CodeBlock, Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { useGuide } from "../model/api";
import { ToolCatalog } from "./ToolCatalog";

export function OutsideAgents() {
  const [dialog, setDialog] = useState<"tools" | "guide">();
  const close = () => setDialog(undefined);
  return (
    <Section title="MCP and the agent guide">
      <div className="card padded stack">
        <p>To let your own Claude Code or Codex add and follow tasks, run one of these:</p>
        <CodeBlock>{"dalang mcp install claude\ndalang mcp install codex"}</CodeBlock>
        <p className="faint prose">
          Any other agent needs only a token and <code>{location.origin}/api/guide</code>.
        </p>
        <div className="cluster">
          <Button icon={Wrench} onClick={() => setDialog("tools")}>
            See the tools
          </Button>
          <Button icon={BookOpen} onClick={() => setDialog("guide")}>
            Read the guide
          </Button>
        </div>
      </div>
      {dialog === "tools" && <ToolCatalog onClose={close} />}
      {dialog === "guide" && <Guide onClose={close} />}
    </Section>
  );
}

function Guide({ onClose }: { onClose: () => void }) {
  return (
    <Dialog
      title="The agent guide"
      description="Anyone can read it, with no token."
      onClose={onClose}
    >
      <Loaded query={useGuide()}>{(text) => <Markdown text={text} />}</Loaded>
    </Dialog>
  );
}
