import type { Run } from "@/features/runs/runs/model/api";

export const RUN_TABS = { conversation: "Conversation", terminal: "Terminal" };

export type RunTab = keyof typeof RUN_TABS;

/** A command says all that it has to say in its terminal. */
export const mainTab = (run: Run | null): RunTab => (run?.has_turns ? "conversation" : "terminal");

/** With the main one first. */
export const runTabs = (run: Run | null) => ({ [mainTab(run)]: "", ...RUN_TABS });
