"""Reading and managing a repository: files, branches, docs, jobs and changelogs."""
