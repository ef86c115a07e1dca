import sys

import pytest

from tests.benchmarks import kills


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")
def test_kill_in_each_phase_loses_no_finished_work(tmp_path):
    counts = kills.run_kills(tmp_path, len(kills.PHASES))
    assert counts["call"] > 0
    assert counts["round"] > 0
