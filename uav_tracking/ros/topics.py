"""The topics between the nodes, beside those of `wire.topics`, and how each is delivered."""

from dataclasses import dataclass
from functools import partial

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from uav_tracking.messages.detection import LookHint
from uav_tracking.messages.search import Belief, Plan
from uav_tracking.messages.sensors import Home, Wind
from uav_tracking.messages.tracking import Calibration, Estimate, Fix, Footprint, FrameReset, Origin, Target, Trajectory
from uav_tracking.ros.convert import health, search, surroundings, tracking
from uav_tracking.wire import topics as wire
from uav_tracking.wire.basics import seconds, write_header
from uav_tracking.wire.topics import Topic

STREAM = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Hears any publisher, and MAVROS's sensors are best effort."""
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

ODOMETRY = "nav_msgs/msg/Odometry"
PATH = "nav_msgs/msg/Path"
POLYGON = "geometry_msgs/msg/PolygonStamped"
TABLES = "diagnostic_msgs/msg/DiagnosticArray"
NAV_SAT_FIX = "sensor_msgs/msg/NavSatFix"


@dataclass(frozen=True, kw_only=True)
class Pair(Topic):
    """A topic whose messages are completed by those with the same stamp on a second one."""

    rest_name: str
    rest_type_name: str


@dataclass(frozen=True, slots=True)
class Progress:
    """A stage has done all that was due by `time`, which is zero until it has heard the clock."""

    time: float
    stage: str


FIX = Topic(
    "uav_tracking/fix", "geometry_msgs/msg/PoseWithCovarianceStamped", Fix, tracking.read_fix, tracking.write_fix
)
ESTIMATE = Topic(
    "uav_tracking/estimate", ODOMETRY, Estimate, partial(tracking.read_track, Estimate), tracking.write_track
)
TARGET = Topic("uav_tracking/target", ODOMETRY, Target, partial(tracking.read_track, Target), tracking.write_track)
LOOK_HINT = Topic(
    "uav_tracking/look_hint", "vision_msgs/msg/Detection2D", LookHint, tracking.read_hint, tracking.write_hint
)
ORIGIN = Topic("uav_tracking/origin", NAV_SAT_FIX, Origin, tracking.read_origin, tracking.write_origin)
FRAME_RESET = Topic(
    "uav_tracking/frame_reset",
    "geometry_msgs/msg/Vector3Stamped",
    FrameReset,
    tracking.read_reset,
    tracking.write_reset,
)
CALIBRATION = Topic(
    "uav_tracking/calibration", TABLES, Calibration, tracking.read_calibration, tracking.write_calibration
)
TRAJECTORY = Topic("uav_tracking/trajectory", PATH, Trajectory, search.read_trajectory, search.write_trajectory)
FOOTPRINT = Pair(
    *("uav_tracking/footprint", POLYGON, Footprint, search.read_footprint, search.write_footprint),
    rest_name="uav_tracking/footprint/camera",
    rest_type_name="geometry_msgs/msg/PointStamped",
)
BELIEF = Pair(
    *("uav_tracking/belief", "sensor_msgs/msg/PointCloud2", Belief, search.read_belief, search.write_belief),
    rest_name="uav_tracking/belief/intent",
    rest_type_name=TABLES,
)
PLAN = Pair(
    *("uav_tracking/plan", PATH, Plan, search.read_plan, search.write_plan),
    rest_name="uav_tracking/plan/looks",
    rest_type_name=POLYGON,
)
WIND = Topic(
    "mavros/wind_estimation",
    "geometry_msgs/msg/TwistWithCovarianceStamped",
    Wind,
    surroundings.read_wind,
    surroundings.write_wind,
)
HOME = Topic(
    "mavros/home_position/home", "mavros_msgs/msg/HomePosition", Home, surroundings.read_home, surroundings.write_home
)
PROGRESS = Topic(
    "uav_tracking/progress",
    "std_msgs/msg/Header",
    Progress,
    lambda message, _: Progress(seconds(message.stamp), message.frame_id),
    lambda make, progress: write_header(make, progress.time, progress.stage),
)
DIAGNOSTICS = Topic("diagnostics", TABLES, dict, health.read_healths)

INPUTS: dict[Topic, QoSProfile] = {
    **dict.fromkeys((wire.POSE, wire.IMU, wire.GPS, wire.JOINTS, wire.GIMBAL_STATUS, WIND), STREAM),
    **dict.fromkeys((wire.DETECTIONS, wire.SENSOR_REPORT, FIX, ESTIMATE, TARGET, LOOK_HINT, FOOTPRINT), STREAM),
    **dict.fromkeys((wire.SELECT_PIXEL, wire.SELECT_POINT, FRAME_RESET, CALIBRATION, TRAJECTORY, PLAN), RELIABLE),
    **dict.fromkeys((ORIGIN, HOME), LATCHED),
    wire.CAMERA_INFO: NEWEST,
    BELIEF: QoSProfile(depth=2),
    PROGRESS: STREAM,
}
"""Where a node gets each class of message that its stages take, and how it subscribes."""
FROM_ANYONE = (wire.SELECT_PIXEL, wire.SELECT_POINT, wire.SENSOR_REPORT, PROGRESS, DIAGNOSTICS)
"""Their senders come and go, so a message with no stamp is taken even after others that had one."""
