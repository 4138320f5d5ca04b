import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { SearchField } from "@/shared/ui/filters";
import { Form } from "@/shared/ui/Form";
import { Fold } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { ErrorNotice } from "@/shared/ui/status";
import { useChangeSetting, useSettings, type Setting } from "../model/api";
import "./settings.css";

export function ServerSettings({
  search = "",
  onSearch,
}: {
  search?: string;
  onSearch: (search?: string) => void;
}) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ key, description }: Setting) =>
    words.every((word) => `${key} ${description}`.toLowerCase().includes(word));
  return (
    <div className="stack">
      <SearchField
        label="Search the settings"
        placeholder="Search the settings"
        value={search}
        onChange={onSearch}
      />
      <Loaded query={useSettings()}>
        {(settings) => {
          const found = settings.filter(matches);
          if (!found.length) return <Empty title="No setting matches" />;
          return (
            <div className="card rows">
              {[...new Set(found.map(tableOf))].sort().map((table) => (
                <Table
                  key={table}
                  name={table}
                  settings={found.filter((setting) => tableOf(setting) === table)}
                  open={words.length > 0}
                />
              ))}
            </div>
          );
        }}
      </Loaded>
    </div>
  );
}

const tableOf = ({ key }: Setting) => key.slice(0, key.indexOf("."));

/** One table of config.toml, folded. */
function Table({ name, settings, open }: { name: string; settings: Setting[]; open: boolean }) {
  const changed = settings.filter(({ origin }) => origin !== "default").length;
  return (
    <Fold
      title={<code>{name}</code>}
      aside={changed > 0 && <span className="faint">{changed} changed</span>}
      open={open}
    >
      {settings.map((setting) => (
        <SettingRow key={`${setting.key} ${asText(setting.value)}`} setting={setting} />
      ))}
    </Fold>
  );
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** Text that is not JSON goes as it is, so that the server's error names what it wants. */
function asValue(text: string, { default: example }: Setting): unknown {
  if (typeof example === "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function origin(setting: Setting): string {
  switch (setting.origin) {
    case "config":
      return "From config.toml";
    case "environment":
      return `From $${setting.variable}`;
    case "default":
      return "Default";
  }
}

/** Settings whose value is a credential, or may hold one. */
const SECRET = /(token|secret|password|key|url)$/;

function SettingRow({ setting }: { setting: Setting }) {
  const change = useChangeSetting(setting.key);
  const [text, setText] = useState(asText(setting.value));
  const control = {
    id: setting.key,
    className: "input mono",
    value: text,
    onChange: ({ target }: { target: { value: string } }) => setText(target.value),
  };
  return (
    <Form
      draft={SECRET.test(setting.key) ? null : `setting ${setting.key}`}
      plainlyUnsent
      className="setting"
      onSubmit={() => change.mutate(asValue(text, setting))}
    >
      <div>
        <label htmlFor={setting.key}>
          <code>{setting.key}</code>
        </label>
        <p className="faint">{setting.description}</p>
      </div>
      <div className="stack tight">
        {typeof setting.default === "boolean" ? (
          <select {...control}>
            <option>true</option>
            <option>false</option>
          </select>
        ) : (
          <input {...control} autoCapitalize="off" spellCheck={false} />
        )}
        <div className="cluster">
          <span className="faint grow">{origin(setting)}</span>
          {setting.origin === "config" && (
            <Button variant="quiet" onClick={() => change.mutate(null)}>
              Reset
            </Button>
          )}
          {text !== asText(setting.value) && (
            <Button type="submit" variant="primary" busy={change.isPending}>
              Save
            </Button>
          )}
        </div>
      </div>
      <ErrorNotice error={change.error} />
    </Form>
  );
}
