import socket
import subprocess
import sys

from devenv.processes import ROOT

TAKE_A_PORT = "from devenv.processes import free_port; print(free_port(), flush=True); input()"


def test_a_port_whose_server_has_yet_to_start_is_not_given_to_another_process():
    command, pipe = [sys.executable, "-c", TAKE_A_PORT], subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe) as first:
        port = int(first.stdout.readline())
        assert int(subprocess.check_output(command, cwd=ROOT, input=b"\n")) != port
        socket.create_server(("127.0.0.1", port)).close()
        first.communicate(b"\n")
