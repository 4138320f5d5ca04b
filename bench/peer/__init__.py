"""Dalang beside AWS's cli-agent-orchestrator, each driving the same fake agent."""
