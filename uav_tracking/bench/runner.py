"""Flies trials on local cores or a Dask cluster. A trial's outcome depends on nothing but the trial."""

import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from functools import cache
from hashlib import sha256
from pathlib import Path

from tqdm import tqdm

from uav_tracking.bench import flight, paper
from uav_tracking.bench.trial import Outcome, Trial, site_of
from uav_tracking.errors import UserError

PACKAGE = Path(__file__).parents[1]
CONNECT_TIMEOUT = 10
_ONE_AT_A_TIME = threading.Lock()
"""Journeys share a map's caches, and a Dask worker may have several threads."""


def fly(trial: Trial) -> tuple[Trial, Outcome]:
    with _ONE_AT_A_TIME:
        return trial, paper.journey(trial) if trial.setting == "paper" else flight.journey(trial)


def run(trials: Iterable[Trial], journal: Path, jobs: int = 1, cluster: str = "") -> dict[Trial, Outcome]:
    """Each outcome is added to `journal` as it comes, and those already there are not flown again."""
    keys, known = {trial: _key(trial) for trial in trials}, _read(journal)
    outcomes = {trial: known[key] for trial, key in keys.items() if key in known}
    left = [trial for trial in keys if trial not in outcomes]
    flown = _on_cluster(left, cluster) if cluster else _locally(left, jobs)
    with journal.open("a", encoding="utf-8") as file, closing(flown):
        for trial, outcome in tqdm(flown, "Journeys", len(keys), initial=len(outcomes), disable=None):
            outcomes[trial] = outcome
            # The line break comes first, so that a line cut short by a crash spoils no other.
            file.write("\n" + json.dumps({"key": keys[trial], **asdict(outcome)}))
            file.flush()
    return outcomes


def _key(trial: Trial) -> str:
    roads = site_of(trial.map).roads
    return sha256(repr((trial, roads and roads.digest, _code_digest())).encode()).hexdigest()[:24]


@cache
def _code_digest() -> str:
    """So that the journal never serves what other code found."""
    sources = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".npz"))
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _read(journal: Path) -> dict[str, Outcome]:
    known = {}
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        with suppress(ValueError, TypeError, KeyError):
            entry = dict(json.loads(line))
            key = entry.pop("key")
            known[key] = Outcome(**entry)
    return known


def _locally(trials: Sequence[Trial], jobs: int) -> Generator[tuple[Trial, Outcome], None, None]:
    if min(jobs, len(trials)) <= 1:
        yield from map(fly, trials)
        return
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    context = multiprocessing.get_context("spawn")
    with context.Pool(min(jobs, len(trials)), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap_unordered(fly, trials)


def _on_cluster(trials: Sequence[Trial], address: str) -> Generator[tuple[Trial, Outcome], None, None]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise UserError("--dask needs Dask: pip install 'uav_tracking[dask]', here and on the workers") from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        for future in as_completed(client.map(fly, trials, pure=False)):
            yield future.result()
