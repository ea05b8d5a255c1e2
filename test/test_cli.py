import subprocess
import sys
import time

import pytest

from uav_tracking.cli import COMMANDS, main


def test_with_no_command_it_lists_them(capsys):
    with pytest.raises(SystemExit):
        main([])
    said = capsys.readouterr().out
    assert [name for name in COMMANDS if name not in said] == []


def test_a_command_that_is_terminated_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "uav_tracking", "sim", "--duration", "3000", "--out", tmp_path / "out"]
    with subprocess.Popen(command) as process:
        while (
            not any(file.stat().st_size > 100_000 for file in tmp_path.glob(".*/**/bag/*")) and process.poll() is None
        ):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())
