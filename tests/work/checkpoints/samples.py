WAL = ".claude/WAL.md"

UNFINISHED = """\
# Checkpoint
session: 4f1c
updated: 2026-03-14T09:26:00Z

## chain
- [x] Write the parser (pytest tests/parser)
- [!] Wire up the café menu
- [ ] Document it

## next
Call the parser from menu.py

## verify
- pytest tests/parser
- git status
"""

FINISHED = UNFINISHED.replace("[!]", "[x]").replace("[ ]", "[x]")
