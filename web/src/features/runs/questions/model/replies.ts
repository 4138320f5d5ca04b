import type { Part } from "./api";

/** What a person has picked or typed so far, for one part of a question. */
export interface Reply {
  picks: string[];
  text: string;
}

export const NO_REPLY: Reply = { picks: [], text: "" };

export function withPick(part: Part, reply: Reply, label: string): Reply {
  if (!part.multiple) return { picks: [label], text: "" };
  const others = reply.picks.filter((pick) => pick !== label);
  return { ...reply, picks: others.length < reply.picks.length ? others : [...others, label] };
}

export function withText(part: Part, reply: Reply, text: string): Reply {
  return { picks: part.multiple ? reply.picks : [], text };
}

export function answerOf({ picks, text }: Reply): string {
  return [...picks, text.trim()].filter(Boolean).join(", ");
}
