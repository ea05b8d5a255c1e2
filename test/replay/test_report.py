"""The report, in headless Chromium."""

import shutil

import numpy as np
import pytest
from support.bags import EPOCH

from uav_tracking.config import Config
from uav_tracking.geometry.frames import IDENTITY
from uav_tracking.messages.sensors import Pose
from uav_tracking.messages.tracking import Calibration, Fix, Footprint, Origin, Target, TrackState
from uav_tracking.replay.log import FlightLog
from uav_tracking.replay.results import write_results
from uav_tracking.replay.truth import Truth
from uav_tracking.roads.town import town
from uav_tracking.stage import Health

MARKUP = '</script><img src="x" onerror="document.title=1">&amp; $title'
SQUARE = np.array([[-30, -30, 0], [30, -30, 0], [30, 30, 0], [-30, 30, 0]], float)


def write_flight(folder):
    """100 s. The car drives east at 5 m/s; the track is 3 m east and 4 m north of it, and is lost from 40 s to 60 s."""
    log, roads, seconds = FlightLog(), town(), np.arange(501) / 5
    log.add(Origin(EPOCH, roads.frame, 0.0))
    for second in seconds:
        time, place = EPOCH + second, np.array([5 * second + 3, 4.0, 0.0])
        state = TrackState.SEARCHING if 40 <= second < 60 else TrackState.TRACKING
        log.add(Pose(time, (5 * second, -100.0, 70.0), IDENTITY))
        if second % 10 == 5:
            log.add(Pose(time - 3600, (0.0, 0.0, 70.0), IDENTITY))  # A stray stamp must not stretch the time axis.
        log.add(Footprint(time, place + SQUARE, place))
        if state is TrackState.TRACKING:
            log.add(Fix(time, place, np.eye(2)))
        log.add(Target(time, state, 1, place, np.array([5.0, 0.0]), 9 * np.eye(4)))
        log.add(
            Calibration(
                time,
                {"camera_delay": (0.25, 0.004), "tilt_offset_deg": (1.0, 0.1)}
                | {f"mount_{axis}_deg": (1.0, 0.1) for axis in ("roll", "pitch", "yaw")},
            )
        )
    return write_results(
        folder,
        log,
        Config(),
        title=MARKUP,
        truth=Truth(EPOCH + seconds, roads.frame.to_global(np.c_[5 * seconds, 0 * seconds])),
        roads=roads,
        health={"bag": Health((MARKUP,), {MARKUP: 7})},
        simulated=MARKUP,
        sources={"truth": MARKUP},
    )


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return folder, write_flight(folder)


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1100, "height": 1200})


@pytest.fixture
def page(tab, report):
    """Also holds every test to no script error and no request."""
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: message.type != "error" or faults.append(message))
    tab.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))
    tab.goto((report[0] / "report.html").as_uri())
    yield tab
    assert faults == []


def settle(page):
    page.evaluate("new Promise(requestAnimationFrame)")


def has_footprint_at(page, east, north):
    """Whether the map is tinted yellow there."""
    settle(page)
    red, _, blue, _ = page.evaluate(
        """([x, y]) => {
            const map = byId("map");
            const [u, v] = [map.width / 2 + (x - view.x) * view.scale, map.height / 2 - (y - view.y) * view.scale];
            return [...map.getContext("2d").getImageData(u, v, 1, 1).data];
        }""",
        [east, north],
    )
    return red - blue > 35


def test_metrics_by_hand(report):
    figures = report[1]
    assert figures["seconds"] == {"tracking": 80.0, "coasting": 0.0, "searching": 20.0}
    assert (figures["in_view"], figures["losses"], figures["found_again"]) == (0.8, 1, 1)
    assert figures["longest_unseen_s"] == 20.2
    expected = {"mean_m": 5, "east_m": 3, "north_m": 4, "p95_m": 5, "inside_95": 1, "rows": 401}
    assert figures["errors"]["track"] == pytest.approx(expected, abs=0.01)


def test_it_opens_with_the_answer_and_names_stay_text(page):
    assert page.inner_text("#answer") == (
        "The target was in view for 80% of 1 min 40 s, with a mean error of 5.0 m. It was lost once, and found again."
    )
    assert "250\N{NO-BREAK SPACE}ms" in page.inner_text("#cards")
    assert page.locator("#stages tbody tr").first.inner_text().split()[:4] == ["Direct", "3.00", "4.00", "5.00"]
    assert "+0.250 s\t± 0.004 s" in page.inner_text("#calibration")
    assert page.inner_text(".badge.simulated") == "Simulated"
    assert all(MARKUP in page.inner_text(part) for part in ("h1", ".warning", ".note", "#dropped", "#sources"))
    assert (page.title(), page.locator("img").count()) == (f"{MARKUP} · flight report", 0)


def test_the_slider_and_the_charts_move_the_footprint(page):
    page.fill("#time", "20")
    assert (has_footprint_at(page, 120, 25), has_footprint_at(page, 270, 25)) == (True, False)
    assert page.inner_text("#readout") == "20.0 s · tracking · 5.0 m/s · error 5.0 m · 95% bound 7.3 m"
    page.click("#errors", position={"x": page.evaluate("xOf(50, byId('errors').clientWidth)"), "y": 50})
    assert (has_footprint_at(page, 120, 25), has_footprint_at(page, 270, 25)) == (False, True)
    assert "searching" in page.inner_text("#readout")
    page.get_by_label("Ground examined").uncheck()
    assert not has_footprint_at(page, 270, 25)


def test_the_map_zooms_pans_and_fits_again(page):
    whole = page.evaluate("view")
    page.click("#zoom-in")
    page.hover("#map")
    page.mouse.wheel(0, -200)
    page.wait_for_function(f"() => view.scale > {2.5 * whole['scale']}")
    box = page.locator("#map").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + 100, box["y"] + box["height"] / 2)
    page.mouse.up()
    moved = page.evaluate("view")
    assert (whole["x"] - moved["x"]) * moved["scale"] == pytest.approx(100, abs=3)
    page.click("#fit")
    assert page.evaluate("view") == whole


def test_a_flight_that_never_saw_the_target_still_has_a_page(page, tmp_path):
    write_results(tmp_path, FlightLog(), Config(), title="empty")
    page.goto((tmp_path / "report.html").as_uri())
    assert (page.inner_text("#answer"), page.inner_text("#readout")) == ("No vehicle was located.", "0.0 s · no target")


def test_on_a_phone_no_figure_is_cut_off_and_the_calibration_precedes_the_inputs(browser, report):
    phone = browser.new_page(viewport={"width": 360, "height": 700})
    phone.goto((report[0] / "report.html").as_uri())
    assert phone.locator("html, .scroll").evaluate_all("all => all.filter(e => e.scrollWidth > e.clientWidth)") == []
    assert phone.locator("#calibration").bounding_box()["y"] < phone.locator("#sources").bounding_box()["y"]


def test_the_roads_fill_the_map_where_the_town_goes_on(page):
    west = page.evaluate("Math.min(...flight.map.roads.map((road) => road[0])) / 100")
    assert west < -800


def test_of_too_large_a_map_the_nearest_roads_are_kept(page, tmp_path, monkeypatch):
    monkeypatch.setattr("uav_tracking.replay.report.series.MOST_MAP_POINTS", 100)
    write_flight(tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    starts = np.array(page.evaluate("flight.map.roads.map((road) => road.slice(0, 2))")) / 100
    assert 10 < len(starts) <= 20
    assert np.abs(starts - (250, -50)).max(axis=0) == pytest.approx((300, 100), abs=100)
