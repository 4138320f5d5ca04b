"""What agents use and cost, and what stops them: budgets, usage limits and brakes."""
