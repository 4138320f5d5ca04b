import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { Preview } from "@/features/base/markdown/ui/Preview";
import { Segmented } from "@/shared/ui/Segmented";
import { Section } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { useBlueprint, type Blueprint as Documents, type Crew } from "../model/api";
import { colorOf, Swatch } from "./Name";

const DOCUMENTS = { architecture: "Architecture", spec: "Spec" };

export function Blueprint({ crew }: { crew: Crew }) {
  return (
    <Loaded query={useBlueprint(crew.id)}>
      {(documents) => (
        <BlueprintDocuments key={documents.phase} crew={crew} documents={documents} />
      )}
    </Loaded>
  );
}

function BlueprintDocuments({ crew, documents }: { crew: Crew; documents: Documents }) {
  const { phase, paths, spec, architecture, proposal } = documents;
  const [chosen, choose] = useState<keyof typeof DOCUMENTS>();
  const name = chosen ?? (architecture && phase !== "exploring" ? "architecture" : "spec");
  const text = documents[name];
  return (
    <>
      {phase === "designing" && proposal.length > 0 && <Proposal proposal={proposal} />}
      {spec && architecture && (
        <div className="cluster">
          <Segmented label="Document" value={name} options={DOCUMENTS} onChange={choose} />
        </div>
      )}
      {name === "architecture" && <Legend crew={crew} documents={documents} />}
      {text ? (
        <Preview
          key={name}
          path={paths[name]!}
          text={text}
          link={({ path }, words) => (
            <Link to="/code" search={{ project: crew.id, path }}>
              {words}
            </Link>
          )}
        />
      ) : (
        <Empty title="No spec yet">
          {phase === "working"
            ? "Choose “Set up a crew” in the menu above. overview- then writes a spec and draws the architecture."
            : "It shows here as soon as overview- has written it."}
        </Empty>
      )}
    </>
  );
}

function Legend({ crew, documents: { elements, proposal } }: { crew: Crew; documents: Documents }) {
  const owners = [...new Set(elements.flatMap(({ owner }) => owner ?? []))];
  return (
    <ul className="legend" aria-label="Owners of the components">
      {owners.map((prefix) => (
        <li key={prefix}>
          <span className="crew-name">
            <Swatch
              color={colorOf(crew, prefix) ?? proposal.find((p) => p.prefix === prefix)?.color}
            />
            {prefix}
          </span>{" "}
          <span className="faint">
            {elements.flatMap(({ owner, label }) => (owner === prefix ? label : [])).join(", ")}
          </span>
        </li>
      ))}
    </ul>
  );
}

function Proposal({ proposal }: Pick<Documents, "proposal">) {
  return (
    <Section title="The proposed crew" count={proposal.length}>
      <ul className="card rows">
        {proposal.map(({ prefix, role, parent, agent, color, owns = [] }) => (
          <li key={prefix} className="row">
            <div className="grow">
              <p className="prose">
                <strong className="crew-name">
                  <Swatch color={color} />
                  {prefix}
                </strong>{" "}
                {role}
              </p>
              <p className="meta">
                {parent && <span>beneath {parent}</span>}
                {agent && <span>{agent}</span>}
                {owns.length > 0 ? <code>{owns.join("  ")}</code> : <span>owns no files</span>}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
