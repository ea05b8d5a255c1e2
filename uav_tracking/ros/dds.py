"""DDS's settings in the environment: its profiles, and keeping a simulation away from any real aircraft."""

import os
import random
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from uav_tracking.errors import UserError

CONFIG = Path(__file__).parents[2] / "config"
DISTRIBUTION = os.environ.get("ROS_DISTRO")
PICTURES, SMALL = "fastdds.xml", "fastdds_small.xml"
PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
PROFILE_VARIABLE = PROFILE_VARIABLES[DISTRIBUTION in ("humble", "iron", "jazzy")]
"""Its name changed with Kilted, which warns of the old one."""
LOOPBACK = ("ROS_LOCALHOST_ONLY", "1") if DISTRIBUTION == "humble" else ("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
OUTWARD = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
"""Settings by which a user's shell could join the nodes to a real aircraft all the same."""
FIRST_PORT, PORTS_A_DOMAIN, FIRST_PARTICIPANT = 7400, 250, 10


@contextmanager
def private_domain() -> Iterator[None]:
    """Keeps this process's DDS, and its children's, on loopback and in a domain that nothing else here uses."""
    before = os.environ.copy()
    with socket.socket(type=socket.SOCK_DGRAM) as claim, tempfile.TemporaryDirectory() as logs:
        domain = next((domain for domain in random.sample(range(1, 101), 100) if _claimed(claim, domain)), None)
        if domain is None:
            raise UserError("no ROS domain from 1 to 100 is free on this machine")
        for name in (*OUTWARD, *PROFILE_VARIABLES):
            os.environ.pop(name, None)
        os.environ.update([LOOPBACK], ROS_DOMAIN_ID=str(domain), ROS_LOG_DIR=logs)
        os.environ[PROFILE_VARIABLE] = str(CONFIG / PICTURES)
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


def _claimed(claim: socket.socket, domain: int) -> bool:
    """Holds the domain's last port, if that and its first participant's are free."""
    first = FIRST_PORT + PORTS_A_DOMAIN * domain
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", first + FIRST_PARTICIPANT))
        claim.bind(("127.0.0.1", first + PORTS_A_DOMAIN - 1))
        return True
    return False
