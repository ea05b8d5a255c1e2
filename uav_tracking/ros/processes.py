"""The real nodes as child processes on a private domain, for the demo, the tests and the benchmarks.

It stands in for `ros2 launch`, which the ROS 2 wheels lack.
"""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from uav_tracking.config import to_yaml
from uav_tracking.errors import UserError
from uav_tracking.ros.dds import CONFIG, PICTURES, PROFILE_VARIABLE, SMALL, private_domain

GRACE = 20.0


class Nodes(ExitStack):
    """Starts nodes with the parameters `values`, in a private domain that this process joins, and ends them."""

    def __init__(self, values: Mapping[str, Any], use_sim_time: bool = True) -> None:
        super().__init__()
        self.enter_context(private_domain())
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.callback(self.stop)
        parameters = self.folder / "parameters.yaml"
        parameters.write_text(to_yaml(values), encoding="utf-8")
        self.arguments = ["--ros-args", "--params-file", str(parameters), "-p", f"use_sim_time:={use_sim_time}"]
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, *names: str) -> None:
        for name in names:
            self.start_module(name, f"uav_tracking.ros.{name}")

    def start_module(self, name: str, module: str, *words: str) -> None:
        """Runs `module` as the node called `name`. `words` go before the ROS arguments."""
        environment = os.environ | {PROFILE_VARIABLE: str(CONFIG / (PICTURES if name == "simulator" else SMALL))}
        with self._log(name, "ab") as log:
            command = [sys.executable, "-m", module, *words, *self.arguments]
            self.processes[name] = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def output(self, name: str) -> str:
        with self._log(name, "rb") as log:
            return log.read().decode(errors="replace")

    def check(self) -> bool:
        """Raises if a node has failed. Always false, so that it can lead a condition to wait for."""
        for name, process in self.processes.items():
            if process.poll():
                raise UserError(f"the {name} node ended with status {process.returncode}:\n{self.output(name)}")
        return False

    def stop(self) -> None:
        for process in self.processes.values():
            process.send_signal(signal.SIGINT)
        for process in self.processes.values():
            try:
                process.wait(GRACE)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _log(self, name: str, mode: str) -> IO[bytes]:
        return (self.folder / f"{name}.log").open(mode)
