"""A subagent as a CLI is given it. Tools go by Claude Code's names, whatever the CLI."""

from dataclasses import dataclass

DEFAULT_TOOLS = ("Read", "Grep", "Glob", "Bash", "Edit", "Write")
READING_TOOLS = ("Read", "Grep", "Glob", "Bash", "WebFetch", "WebSearch")
TOOLS = (*DEFAULT_TOOLS, "NotebookEdit", "WebFetch", "WebSearch", "Skill")
#: Not on offer: a subagent gets it by having mentions.
DELEGATE = "Agent"
#: With a server's name, all the tools of that MCP server.
MCP_PREFIX = "mcp__"
#: In the folder of a run: the worktrees of its isolated subagents.
ISOLATED_FOLDER = "isolated"


@dataclass(frozen=True)
class SubagentSpec:
    name: str
    description: str
    prompt: str
    tools: tuple[str, ...]
    mentions: tuple[str, ...] = ()
    model: str | None = None  # this and the effort: None is the parent's
    effort: str | None = None
    max_turns: int | None = None
    read_only: bool = False
    isolated: bool = False
