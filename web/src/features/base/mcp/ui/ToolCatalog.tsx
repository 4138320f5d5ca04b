import { useState } from "react";
import { useGet } from "@/shared/api/hooks";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import type { Tool } from "../model/api";

const LEVELS: Record<Tool["level"], Look> = {
  read: { label: "Reads", tone: "quiet" },
  write: { label: "Writes", tone: "working" },
  danger: { label: "Danger", tone: "attention" },
};

export function ToolCatalog({ onClose }: { onClose: () => void }) {
  const [toolset, choose] = useState("");
  return (
    <Dialog
      title="MCP tools"
      description="An agent is given the usual ones, and two that find and call all the others."
      onClose={onClose}
    >
      <Loaded query={useGet("/api/mcp/tools")}>
        {(tools) => (
          <>
            <SelectField label="Toolset" value={toolset} onChange={(e) => choose(e.target.value)}>
              <option value="">The usual tools</option>
              {[...new Set(tools.map((tool) => tool.toolset))].sort().map((name) => (
                <option key={name}>{name}</option>
              ))}
            </SelectField>
            <ul className="card rows">
              {tools
                .filter((tool) => (toolset ? tool.toolset === toolset : tool.listed))
                .map((tool) => (
                  <Row key={tool.name} {...tool} />
                ))}
            </ul>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Row({ name, description, level, capabilities, withheld }: Tool) {
  return (
    <li className="row">
      <div className="grow">
        <code className="prose">{name}</code>
        <p className="prose">
          <Ticks text={withheld ?? description} />
        </p>
        <p className="meta">{capabilities.join(", ") || "any token"}</p>
      </div>
      <Badge {...(withheld ? { label: "Withheld", tone: "failed" } : LEVELS[level])} />
    </li>
  );
}
