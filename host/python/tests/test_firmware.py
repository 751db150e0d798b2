import pytest

import seqmill


def test_checksum_is_the_commands(run_command):
    printed = run_command("checksum", "dyck", "--seed", 3, "--size", 40, "--start", 5).stdout
    assert seqmill.checksum(seqmill.Task("dyck", seed=3), 40, start=5) == int(printed, 16)


def test_export_is_the_commands(run_command, tmp_path):
    task = seqmill.Task("gridworld", n=4)
    assert seqmill.export(task) == run_command("export", "gridworld", "--n", 4).stdout
    printed = run_command("export", "gridworld", "--n", 4, "--language", "c", "--name", "walk").stdout
    assert seqmill.export(task, tmp_path / "walk.h", name="walk") == printed
    assert (tmp_path / "walk.h").read_text() == printed


def test_what_a_chip_cannot_do_is_refused():
    with pytest.raises(ValueError, match="too large"):
        seqmill.export(seqmill.Task("flipflop", n=10**9))
    with pytest.raises(ValueError, match="unique"):
        seqmill.checksum(seqmill.Task("parity", unique=10, seed=0), 10)
