import { Options, SelectField } from "@/shared/ui/fields";
import type { Task } from "../model/api";

const PRIORITIES: Record<Task["priority"], string> = {
  low: "Low",
  medium: "Medium",
  high: "High",
  urgent: "Urgent",
};

export function PriorityField({ chosen = "medium" }: { chosen?: Task["priority"] }) {
  return (
    <SelectField label="Priority" name="priority" defaultValue={chosen}>
      <Options of={PRIORITIES} />
    </SelectField>
  );
}
