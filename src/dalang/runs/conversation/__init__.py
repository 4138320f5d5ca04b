"""What was said and done in each run, stored as items that outlive the CLI's own transcript."""
