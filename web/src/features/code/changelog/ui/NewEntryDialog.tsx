import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { dayOf, HOUR, useNow } from "@/shared/lib/time";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField, TextField } from "@/shared/ui/fields";
import { Form, Submit, type Submission } from "@/shared/ui/Form";
import { Segmented } from "@/shared/ui/Segmented";
import { Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useInputs, type NewEntry } from "../model/api";

type Source = NewEntry["source"];

function read(source: Source, { text }: Submission): NewEntry {
  const title = text("title").trim() || undefined;
  switch (source) {
    case "tasks": {
      const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      return { source, title, since: text("since"), until: text("until"), timezone };
    }
    case "commits":
      return { source, title, start: text("start"), end: text("end") };
    case "version":
      return { source, title, tag: text("tag") };
  }
}

export function NewEntryDialog(props: { project: string; onClose: (added?: string) => void }) {
  const [source, setSource] = useState<Source>("tasks");
  const write = useAction("post", "/api/projects/{project_id}/changelog", {
    path: { project_id: props.project },
    inline: true,
  });
  return (
    <Dialog
      title="New changelog entry"
      description="An agent turns task titles or commit subjects into notes for your users."
      onClose={() => props.onClose()}
    >
      <Loaded query={useInputs(props.project)}>
        {({ tags, reasons }) => (
          <Form
            draft={`changelog entry ${props.project}`}
            onSubmit={(fields) =>
              write.mutate(read(source, fields), { onSuccess: ({ id }) => props.onClose(id) })
            }
          >
            <div className="cluster">
              <Segmented
                label="Write it from"
                value={source}
                options={{ tasks: "Done tasks", commits: "Commits", version: "A version" }}
                onChange={(chosen) => {
                  setSource(chosen);
                  write.reset();
                }}
              />
            </div>
            {reasons[source] ? (
              <Notice tone="quiet">{reasons[source]}</Notice>
            ) : (
              <Range key={source} source={source} tags={tags} />
            )}
            <TextField
              label="Title"
              name="title"
              maxLength={200}
              placeholder="The version, or the dates"
            />
            <Submit verb="Write it" request={write} disabled={!!reasons[source]} />
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

function Range({ source, tags }: { source: Source; tags: string[] }) {
  const now = useNow();
  switch (source) {
    case "tasks":
      return (
        <div className="field-row">
          <TextField
            label="First day"
            name="since"
            type="date"
            required
            defaultValue={dayOf(now - 6 * 24 * HOUR)}
          />
          <TextField label="Last day" name="until" type="date" required defaultValue={dayOf(now)} />
        </div>
      );
    case "commits":
      return (
        <div className="field-row">
          <TextField
            label="After"
            name="start"
            mono
            required
            defaultValue={tags[0]}
            placeholder="A tag, branch or commit"
          />
          <TextField label="Up to" name="end" mono required defaultValue="HEAD" />
        </div>
      );
    case "version":
      return (
        <SelectField label="Tag" name="tag" hint="Its commits since the tag before it.">
          {tags.map((tag) => (
            <option key={tag}>{tag}</option>
          ))}
        </SelectField>
      );
  }
}
