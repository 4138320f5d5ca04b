from datetime import UTC, datetime

from dalang.fleet.relay.reports import TRIMMED_BYTES, Report, ReportedRun, encode


def test_a_long_report_is_trimmed_and_counts_what_it_leaves_out():
    same = {"project_id": "é" * 200, "agent": "a", "started_at": datetime.now(UTC)}
    runs = [ReportedRun(id=f"r{number}", status="working", **same) for number in range(300)]
    frame = encode(Report(runs=runs, grants={"laptop": ["runs:read"]}))
    sent = Report.model_validate_json(frame)
    assert TRIMMED_BYTES - 1000 < len(frame) <= TRIMMED_BYTES
    assert (sent.runs, sent.grants) == (runs[: 300 - sent.omitted], {"laptop": ["runs:read"]})
