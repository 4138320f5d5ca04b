import type { Crew } from "../model/api";
import { nameOf } from "../model/words";
import "./crew.css";

export const colorOf = (crew: Crew, prefix: string) =>
  crew.specialists.find((each) => each.prefix === prefix)?.color;

export function Swatch({ color }: { color: string | null | undefined }) {
  return <i className="swatch" style={{ background: color ?? undefined }} />;
}

/** A specialist in its colour, or another address in words. */
export function Name({ crew, address }: { crew: Crew; address: string }) {
  return (
    <span className="crew-name">
      {address.endsWith("-") && <Swatch color={colorOf(crew, address)} />}
      {nameOf(address)}
    </span>
  );
}

export function SpecialistOptions({ of }: { of: Crew["specialists"] }) {
  return of.map(({ prefix }) => <option key={prefix}>{prefix}</option>);
}
