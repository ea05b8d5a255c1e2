"""What all the nodes share: parameters, routing between stages and topics, diagnostics, and a clean exit."""

import signal
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from uav_tracking.chain import Site
from uav_tracking.errors import UserError
from uav_tracking.ros import configuration, links
from uav_tracking.ros.diagnostics import Diagnostics
from uav_tracking.ros.inputs import Inputs
from uav_tracking.ros.ticker import Ticker, wall_timer
from uav_tracking.ros.topics import INPUTS, LATCHED, PROGRESS, RELIABLE, Progress
from uav_tracking.ros.worker import Worker
from uav_tracking.stage import Stage
from uav_tracking.wire.topics import Topic

try:
    from rclpy.experimental import EventsExecutor as Executor  # Under half the CPU for each message.
except ImportError:  # Humble
    from rclpy.executors import SingleThreadedExecutor as Executor

SIGN_OF_LIFE = 0.5
"""Wall seconds between repeats of each stage's progress, which tell a slow stage from a dead one."""


class StageNode(Node):
    """Passes each of our messages to all in this process that take its class: stages, publishers and callbacks.

    A class that is taken here and not given here is subscribed to. So a stage is attached in the same way whether it
    has the process to itself or shares it. Only `say_later` and `soon` are safe on another thread.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.config = configuration.read_config(self)
        self.inputs = Inputs(self, self.config.rig)
        self.diagnostics = Diagnostics(self)
        self.diagnostics.sources[f"{name} node"] = self.inputs.health
        self.cleanup = ExitStack()
        self._takers: dict[type, list[Callable[[Any], object]]] = defaultdict(list)
        self._taken: set[type] = set()
        self._given: set[type] = set()
        self._progress: dict[str, Progress] = {}
        self._tickers: list[Ticker] = []
        self._failure: BaseException | None = None
        self._later: deque[object] = deque()
        self._pause = Future()
        self._executor = Executor()
        self.cleanup.callback(self._executor.shutdown)
        self.every(1.0, self.diagnostics.report)

    @cached_property
    def site(self) -> Site:
        return Site.load(self.config)

    def now(self) -> float:
        return links.now(self)

    def declare(self, *groups: str) -> None:
        configuration.declare(self, self.config, groups)

    def every(self, period: float, callback: Callable[[], object]) -> None:
        wall_timer(self, period, callback)

    def by_clock(self, period: float, callback: Callable[[float], object]) -> None:
        """As `every`, on the node's clock, whose time `callback` is given."""
        self._tickers.append(Ticker(self, period, callback, self.soon))

    def take(self, kind: type, callback: Callable[[Any], object]) -> None:
        self._takers[kind].append(callback)
        self._taken.add(kind)

    def give(self, *topics: Topic, qos: QoSProfile | None = None) -> None:
        """Publishes each topic's class. Reliably unless told otherwise, since that suits every subscriber."""
        for topic in topics:
            usual = LATCHED if INPUTS.get(topic) is LATCHED else RELIABLE
            self._takers[topic.gives].insert(0, links.Outlet(self, topic, qos or usual))
            self._given.add(topic.gives)

    def listen(self, topic: Topic, qos: QoSProfile, take: Callable[[Any], object] | None = None) -> None:
        """Subscribes. The topics in `topics.INPUTS` need no such call."""
        self.inputs.listen(topic, qos, take or self.say)

    def drive(self, name: str, stage: Stage, rate: float = 10.0, without: Collection[type] = ()) -> None:
        """Gives `stage` its inputs, but those `without`, and the time, and passes on what it says."""
        self._feed(name, stage, without)
        self.tick(name, rate, lambda now: [*stage.advance(now), Progress(now, name)])

    def drive_aside(self, name: str, stage: Stage, rate: float = 10.0) -> None:
        """As `drive`, on another thread, for a stage that may think long."""
        worker = Worker(stage, self.say_later, partial(Progress, stage=name))
        self.cleanup.callback(worker.close)
        self._feed(name, worker, ())
        self.tick(name, rate, worker.advance)

    def tick(self, name: str, rate: float, advance: Callable[[float], Iterable[object]]) -> None:
        """Passes on what `advance` says, `rate` times a second of the node's clock. That includes its `Progress`."""
        if not self._progress:
            self.give(PROGRESS)
            self.take(Progress, lambda progress: self._progress.update({progress.stage: progress}))
            self.every(SIGN_OF_LIFE, lambda: self.say_all(list(self._progress.values())))
        self._progress[name] = Progress(0.0, name)
        self.by_clock(1 / rate, lambda now: self.say_all(advance(now)))

    def say(self, message: object) -> None:
        for take in self._takers.get(type(message), ()):
            take(message)

    def say_all(self, messages: Iterable[object]) -> None:
        for message in messages:
            self.say(message)

    def say_later(self, messages: Iterable[object]) -> None:
        """From any thread. An exception among them ends the node, so that it is respawned."""
        self._later.extend(messages)
        self.soon(self._say_waiting)

    def soon(self, call: Callable[[], None]) -> None:
        """From any thread: has the executor make the call, after all that is waiting for it."""

        def task() -> None:
            try:
                call()
            except BaseException as error:  # The events executor crashes on a task that raises.
                self._failure = error

        self._executor.create_task(task)

    def spin(self, until: Callable[[], object]) -> None:
        if not self.executor:
            for topic, qos in INPUTS.items():
                if topic.gives in self._taken - self._given:
                    self.listen(topic, qos)
            # The events executor heeds its timeout only when idle. With none, some builds of it use a whole core.
            self.every(0.2, lambda: self._pause.done() or self._pause.set_result(None))
            self._executor.add_node(self)
        while not until():
            self._pause = Future()
            self._executor.spin_until_future_complete(self._pause, timeout_sec=1.0)
            if self._failure:
                raise self._failure

    def _feed(self, name: str, stage: Stage, without: Collection[type]) -> None:
        for kind in stage.inputs:
            if kind not in without:
                self.take(kind, lambda message: self.say_all(stage.add(message)))
        self.diagnostics.sources[name] = stage.health

    def _say_waiting(self) -> None:
        while self._later:
            message = self._later.popleft()
            if isinstance(message, Exception):
                raise message
            self.say(message)


@contextmanager
def open_node(name: str, arguments: Sequence[str] | None = None) -> Iterator[StageNode]:
    """`arguments` stand in for the command line."""
    with ExitStack() as stack:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        node = StageNode(name)
        stack.callback(node.destroy_node)
        with node.cleanup:
            yield node


def run(name: str, *attachments: Callable[[StageNode], object]) -> int:
    """Runs a node until SIGINT or SIGTERM, and returns its exit status."""
    signals: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        # Only noted: Ctrl-C under `ros2 launch` comes twice, and the second must not cut the cleaning up short.
        signal.signal(stop, lambda number, _: signals.append(number))
    try:
        with open_node(name) as node:
            for attach in attachments:
                attach(node)
            node.spin(until=lambda: signals)
    except (UserError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Python resets its own handlers while it exits.
    return 0
