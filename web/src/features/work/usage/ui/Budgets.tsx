import { useState } from "react";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Options, SelectField, TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { useBudgets, useChangeBudget, type Budget, type BudgetChange } from "../model/api";
import { dollars, PERIODS, toneOfShare } from "../model/words";
import { Meter } from "./Meter";

/** Every budget, or those that bind one task. */
export function Budgets({ taskId }: { taskId?: string }) {
  const budgets = useBudgets(taskId);
  const [editing, edit] = useState<BudgetChange>();
  const blank: BudgetChange = taskId
    ? { scope: "task", subject_id: taskId, period: "total", usd: 0 }
    : { scope: "all", subject_id: null, period: "day", usd: 0 };
  return (
    <Section
      title="Budgets"
      aside={
        <Button disabled={!budgets.data} onClick={() => edit(blank)}>
          Set a budget
        </Button>
      }
    >
      <Loaded query={budgets}>
        {(all) =>
          all.length === 0 ? (
            <p className="nothing">None. A budget pauses tasks when they have cost enough.</p>
          ) : (
            <ul className="card rows">
              {all.map((budget) => (
                <BudgetRow key={budget.subject_id} budget={budget} onEdit={() => edit(budget)} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {editing && (
        <BudgetDialog budget={editing} all={budgets.data ?? []} onClose={() => edit(undefined)} />
      )}
    </Section>
  );
}

function BudgetRow({ budget, onEdit }: { budget: Budget; onEdit: () => void }) {
  const share = budget.spent / budget.usd;
  return (
    <li className="row metered">
      <div className="grow">
        <p className="prose">{budget.label}</p>
        <p className="meta">
          {dollars(budget.spent)} of {dollars(budget.usd)} {PERIODS[budget.period]}
        </p>
      </div>
      <Meter share={share} tone={toneOfShare(share)} />
      <Button aria-label={`Change the budget of ${budget.label}`} onClick={onEdit}>
        Change
      </Button>
    </li>
  );
}

function BudgetDialog(props: { budget: BudgetChange; all: Budget[]; onClose: () => void }) {
  const { budget, all, onClose } = props;
  const change = useChangeBudget();
  const [subject, setSubject] = useState(budget.subject_id);
  const shared = subject ? "project" : "all";
  const scope = budget.scope === "task" ? "task" : shared;
  // Each subject has one budget, so a new one would take the place of this.
  const replaced =
    budget.usd > 0
      ? undefined
      : all.find((each) => each.scope === scope && each.subject_id === subject);
  const save = (usd: number, period: Budget["period"]) =>
    change.mutate({ scope, subject_id: subject, period, usd }, { onSuccess: onClose });
  return (
    <Dialog
      title="Budget"
      description="When it is spent, tasks write a checkpoint and pause. They go on when it is raised or renewed."
      onClose={onClose}
    >
      <Form
        draft={`budget ${budget.scope} ${budget.subject_id}`}
        onSubmit={({ text }) => save(Number(text("usd")), text("period") as Budget["period"])}
      >
        {scope !== "task" && (
          <SelectField
            label="For"
            value={subject ?? ""}
            disabled={budget.usd > 0}
            onChange={({ target }) => setSubject(target.value || null)}
          >
            <option value="">All projects, each day</option>
            <ProjectOptions />
          </SelectField>
        )}
        {replaced && (
          <Notice tone="attention">
            {`There is a budget of ${dollars(replaced.usd)} ${PERIODS[replaced.period]} already. This one takes its place.`}
          </Notice>
        )}
        <TextField
          label="Dollars"
          name="usd"
          type="number"
          required
          min={0.01}
          max={1_000_000}
          step={0.01}
          defaultValue={budget.usd || ""}
        />
        {scope === "project" && (
          <SelectField
            key={replaced?.period}
            label="Period"
            name="period"
            defaultValue={(replaced ?? budget).period}
          >
            <Options of={PERIODS} />
          </SelectField>
        )}
        <ErrorNotice error={change.error} />
        <div className="form-actions reversed">
          <Button type="submit" variant="primary" busy={change.isPending}>
            {replaced ? "Replace" : "Save"}
          </Button>
          {budget.usd > 0 && <Button onClick={() => save(0, budget.period)}>Remove</Button>}
        </div>
      </Form>
    </Dialog>
  );
}
