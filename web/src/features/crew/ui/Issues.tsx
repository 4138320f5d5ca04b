import { Markdown } from "@/features/base/markdown/ui/Preview";
import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { TextArea } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Pager } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useIssues, type Crew } from "../model/api";
import { useCrewView } from "../model/view";
import { Name } from "./Name";

export function Issues({ crew }: { crew: Crew }) {
  const [{ page }, { show }] = useCrewView();
  return (
    <Loaded query={useIssues(crew.id, page)}>
      {({ items, total }) => (
        <div className="stack crew-sheet">
          {total === 0 && (
            <Empty title="No issues">A specialist that is blocked reports it here.</Empty>
          )}
          {items.map((issue) => (
            <Issue key={issue.id} crew={crew} issue={issue} />
          ))}
          <Pager page={page} total={total} onChange={(page) => show({ page })} />
        </div>
      )}
    </Loaded>
  );
}

function Issue({ crew, issue }: { crew: Crew; issue: Schemas["IssueOut"] }) {
  const { id, title, reporter, detail, resolved_at, resolution } = issue;
  const resolve = useAction("post", "/api/crew/issues/{issue_id}/resolve", {
    query: { project: crew.id },
    path: { issue_id: id },
  });
  return (
    <article className="card padded stack letter" aria-label={title}>
      <header className="call-header">
        <div className="grow">
          <h3 className="prose">{title}</h3>
          <p className="meta">
            <Name crew={crew} address={reporter} />
            <Ago time={issue.created_at} />
          </p>
        </div>
        {resolved_at ? (
          <Badge label="Resolved" tone="complete" />
        ) : (
          <Badge label="Open" tone="attention" />
        )}
      </header>
      {detail && <Markdown text={detail} />}
      {resolution && <p className="prose lede">Answer: {resolution}</p>}
      {!resolved_at && (
        <Form
          draft={`issue ${crew.id} ${issue.id}`}
          onSubmit={({ text }) => resolve.mutate({ text: text("text") })}
        >
          <TextArea label="Answer" name="text" rows={2} hint="The reporter gets it as mail." />
          <div className="form-actions">
            <Button type="submit" busy={resolve.isPending}>
              Resolve
            </Button>
          </div>
        </Form>
      )}
    </article>
  );
}
