"""Random writes, renames and deletes, cut off at a random line of the agent, cost no file."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from jupyterlab_cuda_triage.agent import records

PROGRAM = Path(__file__).with_name("random_changes.py")


@pytest.mark.parametrize("seeds", [(0, 34), (35, 69)])
def test_the_original_files_are_always_back(tmp_path, seeds):
    (tmp_path / "work").mkdir()
    output = subprocess.check_output(
        [sys.executable, PROGRAM, tmp_path / "work", *map(str, seeds)],
        env={**os.environ, records.VARIABLE: str(tmp_path / "records")},
    )
    trials = [json.loads(line) for line in output.splitlines()]
    assert len(trials) == 35
    for trial in trials:
        assert trial["wrong"] == [], trial
        assert set(trial["report"]) <= {"putBack", "created"}, trial
        assert set(trial["cut"][2]) <= {0, -signal.SIGKILL}, trial
    killed = {phase for phase, _, statuses in (t["cut"] for t in trials) if statuses[0]}
    assert killed >= {"replaying", "putting back"}
    assert sum("putBack" in trial["report"] for trial in trials) > 20
