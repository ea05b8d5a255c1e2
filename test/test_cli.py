import pytest

from uav_tracking.cli import COMMANDS, main


def test_with_no_command_it_lists_them(capsys):
    with pytest.raises(SystemExit):
        main([])
    said = capsys.readouterr().out
    assert [name for name in COMMANDS if name not in said] == []
