import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def run_command(tmp_path):
    """Runs the `seqmill` command in the test's folder, and returns the finished process."""

    def run(*arguments, check=True):
        command = [sys.executable, "-m", "seqmill", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=check)

    return run


@pytest.fixture(scope="session")
def launch_ranks():
    """Runs a script in two processes on the loopback address, and returns what they print."""

    def run(script, *arguments):
        launch = "--nproc-per-node=2 --rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1"
        command = [
            sys.executable,
            "-m",
            "torch.distributed.run",
            *launch.split(),
            script,
            *map(str, arguments),
        ]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
        return subprocess.check_output(command, env=environment, text=True, timeout=300)

    return run


@pytest.fixture(scope="session")
def torchrun(launch_ranks, tmp_path_factory):
    """Each rank gets a path and writes JSON to it plus its rank. Both results are returned."""

    def run(script, *arguments):
        result = tmp_path_factory.mktemp("torchrun") / "rank"
        launch_ranks(script, result, *arguments)
        return [json.loads(result.with_name(f"rank{rank}").read_text()) for rank in range(2)]

    return run
