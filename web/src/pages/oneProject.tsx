import { Navigate, useNavigate, useSearch } from "@tanstack/react-router";
import { Fragment, useEffect, type ReactNode } from "react";
import { useProjects } from "@/features/base/projects/model/api";
import { NoSuchProject } from "@/features/base/projects/ui/NoSuchProject";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import type { Store } from "@/shared/lib/store";
import { Loaded } from "@/shared/ui/states";
import "./workspace.css";

interface InProjectProps {
  /** The project that this page showed last. */
  last: Store<string>;
  /** For a first visit. */
  usual?: string;
  children: (project: string) => ReactNode;
}

/** The frame of a page about one project. An address that names none is given one. */
export function InProject({ last, usual, children }: InProjectProps) {
  const search = useSearch({ strict: false });
  const { project } = search;
  useEffect(() => {
    if (project) last.set(project);
  }, [last, project]);
  return (
    <Loaded query={useProjects()}>
      {(projects) => {
        const ids = projects.map(({ id }) => id);
        if (project && ids.includes(project))
          return <Fragment key={project}>{children(project)}</Fragment>;
        if (project || ids.length === 0) return <NoSuchProject hasOthers={ids.length > 0} />;
        const chosen = [last.get(), usual].find((id) => id && ids.includes(id)) ?? ids[0];
        return <Navigate to="." search={{ ...search, project: chosen }} replace />;
      }}
    </Loaded>
  );
}

interface ProjectHeaderProps {
  title: string;
  project: string;
  /** Its buttons. */
  children?: ReactNode;
}

/** Choosing another project brings back the view that it was left in. */
export function ProjectHeader({ title, project, children }: ProjectHeaderProps) {
  const navigate = useNavigate();
  return (
    <header className="workspace-header of-project">
      <h1>{title}</h1>
      <select
        className="input"
        aria-label="Project"
        value={project}
        onChange={({ target }) => void navigate({ to: ".", search: { project: target.value } })}
      >
        <ProjectOptions />
      </select>
      {children}
    </header>
  );
}
