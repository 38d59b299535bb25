import pytest


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--record", "-"], "the hub has no name: give --hub NAME"),
        (["--record", "-", "--hub", "no/topic"], "hub.name"),
        (["--record", "-", "--hub", "hub1", "--send-mode", "all"], "--send-mode"),
        (["--hub", "hub1"], "nowhere to publish"),
    ],
)
def test_a_mistake_exits_2_with_one_line(commands, tmp_path, flags, message):
    result = commands.run("hub", "--kubeconfig", tmp_path / "missing", *flags)
    assert result.returncode == 2
    [line] = result.stderr.splitlines()
    assert message in line
