import pytest

from dalang.runs.worktrees.file_kinds import is_by_product


@pytest.mark.parametrize("path", ["dist/app.js", "web/build/lib/a.py", "logs/today", "src/a.log"])
def test_logs_and_build_output_are_by_products(path):
    assert is_by_product(path)


@pytest.mark.parametrize("path", ["src/build/plan.ts", "web/logs/view.tsx", "lib/a.js", ".env"])
def test_source_that_a_stock_gitignore_covers_is_no_by_product(path):
    assert not is_by_product(path)
