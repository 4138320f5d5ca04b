import { Notice } from "@/shared/ui/status";
import { useRemoteInbox } from "../model/api";

/** Says whose questions are missing from the inbox. */
export function Unreachable() {
  return useRemoteInbox().data?.unreachable.map(({ machine, problem }) => (
    <Notice key={machine} tone="attention">
      The questions of {machine} are missing. {problem}
    </Notice>
  ));
}
