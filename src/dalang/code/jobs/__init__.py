"""From documents to work: audits' follow-ups, PRDs, breakdowns, and jobs that write docs."""
