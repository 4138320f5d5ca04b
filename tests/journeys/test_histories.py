"""The short form of `python -m bench.histories`."""

import pytest

from bench.histories.machine import Findings, search
from bench.histories.rounds import new_stage


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_untidy_histories_keep_the_four_promises():
    findings = Findings()
    with new_stage() as stage:
        search(stage, range(1, 11), findings)
    assert findings.failures == []
    assert findings.tally["outcome: landing landed"], "Nothing landed, so little was checked."
