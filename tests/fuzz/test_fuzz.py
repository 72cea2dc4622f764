import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="The caps on time and memory are Linux's.")
@pytest.mark.slow
def test_every_parser_survives_a_short_run():
    command = [sys.executable, "-m", "tests.fuzz", "--cases", "250"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "metadata: 0 faults in 250 inputs" in run.stdout
