"""A calibrated camera: pixels to rays and back."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from uav_tracking.errors import BadMessage
from uav_tracking.geometry.frames import Array

COEFFICIENT_COUNTS = {"plumb_bob": (0, 4, 5, 8), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}
UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)
undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
"""OpenCV 4, which ROS 2 brings, has another name for the form that takes criteria."""


@dataclass(frozen=True)
class Camera:
    """The content of a `CameraInfo`. Raises `BadMessage` for one that calibrates nothing."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.fx, self.fy, self.cx, self.cy, *self.distortion))):
            raise BadMessage("camera calibration is not finite")
        if min(self.width, self.height, self.fx, self.fy) <= 0:
            raise BadMessage("camera is not calibrated")
        if len(self.distortion) not in COEFFICIENT_COUNTS.get(self.model, ()):
            raise BadMessage("unknown distortion model, or wrong number of coefficients")

    @cached_property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], dtype=float)

    @cached_property
    def _coefficients(self) -> Array:
        return np.array(self.distortion or (0.0,) * 4, dtype=float)

    @cached_property
    def corners(self) -> Array:
        """(4, 2) pixels, clockwise from the top left."""
        return np.array([[0, 0], [self.width, 0], [self.width, self.height], [0, self.height]], dtype=float)

    @cached_property
    def _widest_cosine(self) -> float:
        return math.cos(min(1.1 * math.acos(self.rays(self.corners)[:, 2].min()), 1.55))

    def image_plane(self, pixels: Array) -> Array:
        """(N, 2) pixels to (N, 2) x/z and y/z in the optical frame."""
        points = np.ascontiguousarray(pixels, dtype=float).reshape(-1, 1, 2)
        if not len(points):
            return points[:, 0]
        if self.model == "equidistant":
            return cv2.fisheye.undistortPoints(points, self.matrix, self._coefficients)[:, 0]
        return undistort(points, self.matrix, self._coefficients, R=None, P=None, criteria=UNDISTORT_UNTIL)[:, 0]

    def rays(self, pixels: Array) -> Array:
        """(N, 2) pixels to (N, 3) unit rays in the optical frame."""
        flat = self.image_plane(pixels)
        rays = np.ones((len(flat), 3))
        rays[:, :2] = flat
        return rays / np.sqrt((rays * rays).sum(axis=1, keepdims=True))

    def pixels(self, rays: Array) -> Array:
        """(N, 3) rays in the optical frame to (N, 2) pixels.

        NaN for rays behind the lens or well outside its field, which the distortion would fold back into the picture.
        """
        rays = np.asarray(rays, dtype=float).reshape(-1, 3)
        pixels = np.full((len(rays), 2), np.nan)
        ahead = rays[:, 2] > self._widest_cosine * np.sqrt((rays * rays).sum(axis=1))
        if ahead.any():
            project = cv2.fisheye.projectPoints if self.model == "equidistant" else cv2.projectPoints
            still = np.zeros(3)
            pixels[ahead] = project(rays[ahead, None], still, still, self.matrix, self._coefficients)[0][:, 0]
        return pixels

    def contains(self, pixels: Array) -> Array:
        """Which of (N, 2) pixels lie in the picture."""
        return np.asarray(((pixels >= 0) & (pixels <= (self.width, self.height))).all(axis=-1))

    def resized(self, width: int, height: int) -> "Camera":
        """This camera for pictures scaled to another size. Another shape means a crop, whose place is unknown."""
        scale = width / self.width
        if abs(self.height * scale - height) > 1.5:
            raise BadMessage("picture has another shape than its calibration")
        cx, cy = (self.cx + 0.5) * scale - 0.5, (self.cy + 0.5) * scale - 0.5
        return replace(self, width=width, height=height, fx=self.fx * scale, fy=self.fy * scale, cx=cx, cy=cy)
