import { useEffect, useEffectEvent, useRef, type ComponentProps } from "react";
import { useShortcuts } from "../lib/shortcuts";
import { plural } from "../lib/text";
import { Button } from "./Button";

interface Filter<Value> {
  label: string;
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
}

type Control<Tag extends "input" | "select"> = Omit<ComponentProps<Tag>, "value" | "onChange">;

/** A screen's search, which `/` leads to. */
export function SearchField({
  label,
  value = "",
  onChange,
  ...rest
}: Filter<string> & Control<"input">) {
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => input.current?.focus() });
  // The address lags behind the keys, so it has no say while they come.
  useEffect(() => {
    if (document.activeElement !== input.current) input.current!.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      className="input"
      type="search"
      aria-label={label}
      maxLength={200}
      defaultValue={value}
      onChange={({ target }) => onChange(target.value || undefined)}
      {...rest}
    />
  );
}

export interface FilterSelectProps<Value> extends Filter<Value>, Control<"select"> {
  /** What choosing none is called. */
  any: string;
  /** The values that exist, once that is known. A remembered one that is gone is dropped. */
  known?: string[];
}

export function FilterSelect<Value extends string>({
  label,
  any,
  known,
  value,
  onChange,
  children,
  ...rest
}: FilterSelectProps<Value>) {
  const isGone = !!value && !!known && !known.includes(value);
  const drop = useEffectEvent(() => onChange(undefined));
  useEffect(() => {
    if (isGone) drop();
  }, [isGone]);
  return (
    <select
      className="input"
      aria-label={label}
      value={value ?? ""}
      onChange={({ target }) => onChange((target.value as Value) || undefined)}
      {...rest}
    >
      <option value="">{any}</option>
      {children}
    </select>
  );
}

interface ResetProps<View> {
  view: View;
  filters: (keyof View)[];
  onChange: (change: View) => void;
}

/** Says how many filters hide something, since they may be left from an earlier visit. */
export function ResetFilters<View>({ view, filters, onChange }: ResetProps<View>) {
  const active = filters.filter((name) => view[name] !== undefined);
  const reset = () => onChange(Object.fromEntries(active.map((name) => [name, undefined])) as View);
  return (
    active.length > 0 && (
      <Button variant="quiet" onClick={reset}>
        {plural(active.length, "filter")} active. Reset
      </Button>
    )
  );
}
