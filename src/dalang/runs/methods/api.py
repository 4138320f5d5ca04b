"""What other features may use of this one."""

from dalang.runs.methods.catalog import DEFAULT, first_known, method_named, methods
