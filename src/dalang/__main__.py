"""`python -m dalang` is the `dalang` command."""

from dalang.cli.main import main

main()
