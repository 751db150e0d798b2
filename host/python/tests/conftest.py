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
def torchrun(tmp_path_factory):
    """Runs a script in two processes. Each gets a path, writes JSON to it plus its rank, and both are returned."""

    def run(script, *arguments):
        result = tmp_path_factory.mktemp("torchrun") / "rank"
        launch = [
            "--nproc-per-node=2",
            "--rdzv-backend=c10d",
            "--rdzv-endpoint=127.0.0.1:0",
            "--local-addr=127.0.0.1",
        ]
        command = [
            sys.executable,
            "-m",
            "torch.distributed.run",
            *launch,
            str(script),
            str(result),
            *map(str, arguments),
        ]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
        subprocess.run(command, env=environment, check=True, timeout=300)
        return [json.loads(result.with_name(f"rank{rank}").read_text()) for rank in range(2)]

    return run
