import { toast } from "sonner";
import { useSettings } from "@/features/base/settings/model/api";
import type { Schemas } from "@/shared/api/client";
import { Checkbox, TextArea, TextField } from "@/shared/ui/fields";
import { Form, Submit, type Submission } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { useSaveSettings } from "../model/admin";

const SEEKING = "jobseeker.enabled";

/** The scope and the schedule. Only what was changed is stored, so shipped prompts stay current. */
export function Behaviour({ gateway }: { gateway: Schemas["GatewayOut"] }) {
  const saving = useSaveSettings();
  return (
    <Loaded query={useSettings()}>
      {(settings) => {
        const stored = (key: string) => settings.find((each) => each.key === key)?.value;
        const now: Record<string, string> = {
          scope_prompt: gateway.scope_prompt,
          daily_prompt: gateway.daily_prompt,
        };
        for (const name of ["language", "timezone", "window_start", "window_end"])
          now[name] = stored(`assistant.${name}`) as string;
        const field = (name: string) => ({ name, defaultValue: now[name] });

        function save({ text, checked }: Submission) {
          const typed = (name: string) => text(name).replaceAll("\r\n", "\n").trim();
          const names = Object.keys(now).filter((name) => typed(name) !== now[name]);
          const changes = names.map((name): [string, unknown] => [
            `assistant.${name}`,
            typed(name) || null,
          ]);
          if (checked(SEEKING) !== stored(SEEKING)) changes.push([SEEKING, checked(SEEKING)]);
          saving.mutate(changes, { onSuccess: () => toast("Saved.") });
        }

        return (
          <Form draft="assistant behaviour" onSubmit={save}>
            <Checkbox
              label="Job seeking"
              name={SEEKING}
              defaultChecked={stored(SEEKING) === true}
              hint="Applications, quota, portals and reports. Off leaves the chat, files and screen."
            />
            <TextArea
              key={`scope ${now.scope_prompt}`}
              label="Scope"
              rows={9}
              hint="What the assistant is for. Clear it to get the shipped text."
              {...field("scope_prompt")}
            />
            <TextField label="It answers in" {...field("language")} />
            <TextArea
              key={`daily ${now.daily_prompt}`}
              label="The daily run"
              rows={9}
              hint="What it is told each day, at a random time in the window below."
              {...field("daily_prompt")}
            />
            <div className="field-row">
              <TextField label="From" type="time" {...field("window_start")} />
              <TextField label="Until" type="time" {...field("window_end")} />
              <TextField label="Time zone" mono {...field("timezone")} />
            </div>
            <Submit verb="Save" request={saving} />
          </Form>
        );
      }}
    </Loaded>
  );
}
