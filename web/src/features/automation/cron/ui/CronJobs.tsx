import { Link } from "@tanstack/react-router";
import { History, Pause, Pencil, Play, Plus, Trash2, Zap } from "lucide-react";
import { useState } from "react";
import { MadeBy, Stopped } from "@/features/base/accounts/ui/Maker";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { dayAndTimeIn } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useCronAction, useCronJobs, useFirings, type CronJob, type Firing } from "../model/api";
import { CronDialog } from "./CronDialog";

const LOOKS: Record<Firing["state"], Look> = {
  waiting: { label: "Waiting to start", tone: "working" },
  started: { label: "Started", tone: "complete" },
  skipped: { label: "Skipped", tone: "quiet" },
  failed: { label: "Did not start", tone: "failed" },
};

export function CronJobs() {
  const jobs = useCronJobs();
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New job
    </Button>
  );
  return (
    <Section title="Cron" count={jobs.data?.length} aside={add}>
      <Loaded query={jobs}>
        {(all) =>
          all.length === 0 ? (
            <p className="nothing">A job starts the same task at set times, such as each night.</p>
          ) : (
            <ul className="card rows">
              {all.map((job) => (
                <JobRow key={job.id} job={job} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {adding && <CronDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function JobRow({ job }: { job: CronJob }) {
  const act = useCronAction(job.id);
  const [dialog, setDialog] = useState<"edit" | "history">();
  const [confirmation, confirm] = useConfirm();
  const close = () => setDialog(undefined);
  const idle = job.enabled ? "stopped" : "switched off";
  const start = job.stopped
    ? { label: "Take over", icon: Play, act: () => act.mutate("on") }
    : { label: "Fire now", icon: Zap, act: () => act.mutate("fire") };
  return (
    <li className="row">
      <div className="grow">
        <strong className="prose">{job.title}</strong>
        <p className="meta">
          <ProjectName id={job.project_id} />
          <code>{job.schedule}</code>
          <span>{job.timezone}</span>
          <span>{job.next_at ? `next ${dayAndTimeIn(job.next_at, job.timezone)}` : idle}</span>
          <MadeBy made={job} />
        </p>
        <Stopped made={job} remedy="Read what it does, then take it over or delete it." />
        {job.last?.note && job.last.note !== job.stopped && (
          <p className="faint prose">
            <Ticks text={job.last.note} />
          </p>
        )}
      </div>
      {job.last && <Badge {...LOOKS[job.last.state]} />}
      <Menu
        label={`Actions for ${job.title}`}
        items={[
          start,
          { label: "History", icon: History, act: () => setDialog("history") },
          { label: "Edit", icon: Pencil, act: () => setDialog("edit") },
          job.enabled
            ? { label: "Switch off", icon: Pause, act: () => act.mutate("off") }
            : { label: "Switch on", icon: Play, act: () => act.mutate("on") },
          {
            label: "Delete",
            icon: Trash2,
            danger: true,
            act: () =>
              confirm({
                title: "Delete this job?",
                impact: "It fires no more. The tasks that it started stay.",
                verb: "Delete",
                act: () => act.mutate("delete"),
              }),
          },
        ]}
      />
      {confirmation}
      {dialog === "edit" && <CronDialog job={job} onClose={close} />}
      {dialog === "history" && <FiringsDialog job={job} onClose={close} />}
    </li>
  );
}

function FiringsDialog({ job, onClose }: { job: CronJob; onClose: () => void }) {
  return (
    <Dialog title="Latest firings" description={job.title} onClose={onClose}>
      <Loaded query={useFirings(job.id)}>
        {(firings) =>
          firings.length === 0 ? (
            <p className="nothing">It has not fired yet.</p>
          ) : (
            <ul className="card rows">
              {firings.map(({ id, due_at, state, note, task_id }) => (
                <li key={id} className="row">
                  <div className="grow">
                    {task_id ? (
                      <Link to="/tasks/$taskId" params={{ taskId: task_id }} className="row-link">
                        {dayAndTimeIn(due_at, job.timezone)}
                      </Link>
                    ) : (
                      dayAndTimeIn(due_at, job.timezone)
                    )}
                    {note && (
                      <p className="faint prose">
                        <Ticks text={note} />
                      </p>
                    )}
                  </div>
                  <Badge {...LOOKS[state]} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Dialog>
  );
}
