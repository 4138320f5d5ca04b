import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useDay, useWords, type Words } from "@/features/people/enduser/model/words";
import { Problem, Shown } from "@/features/people/enduser/ui/Problem";
import { readKey } from "@/shared/lib/params";
import { remembered, useStore } from "@/shared/lib/store";
import { Button, IconButton } from "@/shared/ui/Button";
import { FilterSelect } from "@/shared/ui/filters";
import { Section } from "@/shared/ui/layout";
import { Empty } from "@/shared/ui/states";
import { Badge, type Tone } from "@/shared/ui/status";
import {
  PAGE_SIZE,
  useApplications,
  useQuota,
  useRemoveJob,
  type Application,
  type Whose,
} from "../model/api";
import { AddJobs } from "./AddJobs";
import "./jobseeker.css";

const LOOKS: Record<Application["status"], [Words, Tone]> = {
  queued: ["Queued", "working"],
  submitted: ["Submitted", "complete"],
  failed: ["Failed", "failed"],
  skipped: ["Skipped", "quiet"],
  duplicate: ["Duplicate", "quiet"],
};

// The end user's page has no router, so this filter is not in an address.
const lastStatus = remembered("application-status", (saved) => readKey(LOOKS, saved) ?? "");

export function Applications({ user }: { user?: Whose }) {
  const t = useWords();
  const status = useStore(lastStatus);
  const [page, setPage] = useState(0);
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title={t("Applications")}
      aside={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add jobs")}
        </Button>
      }
    >
      <Shown query={useQuota(user)}>
        {(quota) => (
          <div className="field-row" role="group" aria-label={t("Quota")}>
            <Meter label={t("Today")} used={quota.used_today} limit={quota.limit_per_day} />
            <Meter
              label={t("Last {} days", quota.window_days)}
              used={quota.total_used}
              limit={quota.total_limit}
            />
          </div>
        )}
      </Shown>
      <FilterSelect
        label={t("Status")}
        any={t("All")}
        value={status}
        onChange={(chosen = "") => {
          lastStatus.set(chosen);
          setPage(0);
        }}
      >
        {Object.entries(LOOKS).map(([value, [label]]) => (
          <option key={value} value={value}>
            {t(label)}
          </option>
        ))}
      </FilterSelect>
      <Shown query={useApplications(user, status, page)}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty title={t("No jobs here")}>
              {t("The assistant applies for queued jobs once a day.")}
            </Empty>
          ) : (
            <>
              <ul className="card rows">
                {items.map((job) => (
                  <Row key={job.id} job={job} user={user} />
                ))}
              </ul>
              <div className="form-actions" hidden={page === 0 && total <= PAGE_SIZE}>
                <Button disabled={page === 0} onClick={() => setPage(page - 1)}>
                  {t("Newer")}
                </Button>
                <Button
                  disabled={(page + 1) * PAGE_SIZE >= total}
                  onClick={() => setPage(page + 1)}
                >
                  {t("Older")}
                </Button>
              </div>
            </>
          )
        }
      </Shown>
      {adding && <AddJobs user={user} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Meter({ label, used, limit }: { label: string; used: number; limit: number }) {
  return (
    <div className="card padded stack tight quota">
      <span className="eyebrow">{label}</span>
      <strong>
        {used} / {limit}
      </strong>
      <progress aria-label={label} value={used} max={limit || 1} />
    </div>
  );
}

function Row({ job, user }: { job: Application; user: Whose }) {
  const t = useWords();
  const day = useDay();
  const remove = useRemoveJob(user);
  const [label, tone] = LOOKS[job.status];
  return (
    <li className="row">
      <div className="grow">
        <a className="row-link" href={job.job_url} target="_blank" rel="noreferrer">
          {job.job_title || job.job_url}
        </a>
        <p className="meta">
          {job.company && <span>{job.company}</span>}
          {job.portal && <span>{job.portal}</span>}
          <span>{day(job.applied_at ?? job.created_at)}</span>
        </p>
        <Problem error={remove.error} />
      </div>
      <Badge label={t(label)} tone={tone} />
      {job.status === "queued" && (
        <IconButton
          label={t("Remove {}", job.job_title || job.job_url)}
          icon={X}
          busy={remove.isPending}
          onClick={() => remove.mutate(job.id)}
        />
      )}
    </li>
  );
}
