"""Shared work: who may run a task, who does, and how it passes to another machine."""
