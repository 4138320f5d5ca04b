import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { CodeBlock, Facts } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, Notice } from "@/shared/ui/status";
import { usePrompts, type Prompt } from "../model/api";

/** The templates of what agents are told, and the project's overrides of them. */
export function PromptList({ projectId }: { projectId: string }) {
  return (
    <Loaded query={usePrompts(projectId)}>
      {(prompts) => (
        <>
          {prompts.map(
            ({ name, problem }) =>
              problem && (
                <Notice key={name} tone="failed">
                  {problem}
                </Notice>
              ),
          )}
          <details className="card padded">
            <summary>
              {prompts.length} templates, {prompts.filter(isOverridden).length || "none"} overridden
            </summary>
            <ul className="card rows">
              {prompts.map((prompt) => (
                <Row key={prompt.name} prompt={prompt} />
              ))}
            </ul>
          </details>
        </>
      )}
    </Loaded>
  );
}

const isOverridden = ({ override }: Prompt) => override !== null;

function Row({ prompt }: { prompt: Prompt }) {
  const [open, setOpen] = useState(false);
  return (
    <li className="row">
      <div className="grow">
        <code>{prompt.name}</code>
        <p className="faint">{prompt.description}</p>
      </div>
      {prompt.problem ? (
        <Badge label="Broken" tone="failed" />
      ) : (
        isOverridden(prompt) && <Badge label="Overridden" tone="complete" />
      )}
      <Button aria-label={`Read ${prompt.name}`} onClick={() => setOpen(true)}>
        Read
      </Button>
      {open && (
        <Dialog title={prompt.name} description={prompt.description} onClose={() => setOpen(false)}>
          <CodeBlock>{prompt.override ?? prompt.shipped ?? ""}</CodeBlock>
          <Facts
            facts={{
              Values: prompt.variables.join(", "),
              From: isOverridden(prompt) && <code>{prompt.path}</code>,
              "To override": !isOverridden(prompt) && <code>dalang prompt copy {prompt.name}</code>,
            }}
          />
        </Dialog>
      )}
    </li>
  );
}
