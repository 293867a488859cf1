"""Drives the page of `millrace watch` in headless Chromium, against a real broker and job.

Usage: [MILLRACE=LAUNCHER] pytest -x tools/test_watch.py

Needs tools/browser-requirements.txt. The tests are one story, and run in their order: cameras before any job, the
drawing of lines, a job that counts on them, and an outage.
"""

import base64
import io
import os
import re
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser import SQUARE, chromium, crossing_square, new_page, watch
from servers import PATIENCE_S, Broker, Run, Server, until

MILLRACE = os.environ.get("MILLRACE", Path(__file__).resolve().parent.parent / "millrace")
MARKUP = """<img src onerror><b>"x": 'é' #</b>"""
WIDTH, HEIGHT = 400, 300
JOB = """task: detect
model: builtin:shapes
kafka: {{bootstrap-servers: "{}", format: video, input: cameras, output: results}}
kafka.properties.default.api.timeout.ms: 120000
flink:
  metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
  metrics.reporter.prometheus.port: 0
"""
# No process here lives long enough to gain from Java's slower compiler.
os.environ.setdefault("JAVA_OPTS", "-XX:TieredStopAtLevel=1")
expect.set_options(timeout=PATIENCE_S * 1000)


class Shop:
    """A broker with one crossing from each of two cameras, and the page."""

    run: Run

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self.stack, self.folder, self.file = stack, folder, folder / "shop.yaml"
        self.broker = Broker(stack, [MILLRACE], folder)
        self.file.write_text(JOB.format(self.broker.greeting))
        video = crossing_square(folder / "once.y4m", WIDTH, 1)
        subprocess.run([MILLRACE, "feed", self.file, f"door={video}", f"{MARKUP}={video}"], check=True)
        self.address = watch(stack, MILLRACE, self.file).greeting
        self.browser = chromium(stack)
        self.trouble: list[object] = []
        self.page = self.open(1280, 800)

    def open(self, width: int, height: int, **options: object) -> Any:
        page = new_page(self.browser, width, height, **options)
        page.on("pageerror", lambda error: self.trouble.append(error))
        page.on("request", self.note_if_foreign)
        page.goto(self.address)
        return page

    def note_if_foreign(self, request: Any) -> None:
        if not request.url.startswith(self.address):
            self.trouble.append(request.url)


@pytest.fixture(scope="module")
def shop(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Shop]:
    with ExitStack() as stack:
        started = Shop(stack, tmp_path_factory.mktemp("watch"))
        yield started
        assert started.trouble == []


def tile(page: Any, name: str) -> Any:
    return page.locator(".tile").filter(has=page.get_by_text(name, exact=True))


def on_screen(page: Any, x: float, y: float) -> tuple[float, float]:
    box = page.locator("canvas").bounding_box()
    return box["x"] + x / WIDTH * box["width"], box["y"] + y / HEIGHT * box["height"]


def drag(page: Any, start: tuple[int, int], end: tuple[int, int]) -> None:
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=3)
    page.mouse.up()


def pixels(page: Any) -> Image.Image:
    """What the enlarged camera shows at this moment."""
    url = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    return Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")


def arrow_side(page: Any, x: int) -> str:
    """The side of an upright line through the picture's middle on which there is more white."""
    picture = pixels(page)
    at, y = x * picture.width // WIDTH, picture.height // 2
    left, right = (picture.crop((edge, y - 9, edge + 24, y + 9)).convert("L") for edge in (at - 30, at + 6))
    whites = [sum(side.histogram()[200:]) for side in (left, right)]
    assert max(whites) > 20
    assert min(whites) == 0
    return "left" if whites[0] else "right"


def test_cameras_appear_before_any_job_and_a_key_stays_text(shop: Shop) -> None:
    page = shop.page
    expect(page.get_by_role("alert")).to_contain_text("No job is running")
    expect(page.locator(".caption .name")).to_have_text([MARKUP, "door"])
    expect(tile(page, "door").locator(".state")).to_contain_text("no results")
    expect(page.locator("#lag")).to_have_text("6 records")
    assert page.locator("main img, .name *").count() == 0


def test_a_line_is_drawn_dragged_flipped_and_named(shop: Shop) -> None:
    page = shop.page
    page.get_by_role("button", name="Enlarge door").click()
    page.get_by_role("button", name="Add line").click()
    drag(page, (150, 20), (150, 280))
    drag(page, (150, 60), (200, 60))
    assert arrow_side(page, 200) == "left"
    page.get_by_role("button", name="Flip").click()
    assert arrow_side(page, 200) == "right"
    page.get_by_label("Name of the line").fill("front: door")
    yaml = 'cameras:\n  door:\n    lines:\n      "front: door": [[200, 280], [200, 20]]\n'
    expect(page.get_by_label("YAML")).to_have_value(yaml)


def test_a_zone_that_crosses_itself_is_left_out_until_it_is_mended(shop: Shop) -> None:
    page = shop.page
    page.get_by_role("button", name="Add zone").click()
    for corner in [(240, 100), (380, 100), (300, 260), (280, 60), (240, 100)]:
        page.mouse.click(*on_screen(page, *corner))
    expect(page.locator("#shapes")).to_contain_text("It crosses itself")
    assert "zones" not in page.get_by_label("YAML").input_value()
    drag(page, (280, 60), (240, 260))
    assert "zone-1: [[240, 100], [380, 100], [300, 260], [240, 260]]" in page.get_by_label("YAML").input_value()


def test_the_keyboard_alone_adds_moves_and_deletes(shop: Shop) -> None:
    page = shop.page
    for _ in range(2):
        page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Enlarge door")).to_be_focused()
    for key in ["Shift+Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="All cameras")).to_be_focused()
    # Past Previous and Next to Add zone, whose zone is deleted, and then back to Add line.
    for key in ["Tab"] * 4 + ["Enter", "Delete", "Shift+Tab", "Enter", "Tab"]:
        page.keyboard.press(key)
    for key in ["Shift+ArrowRight"] * 10 + ["Shift+ArrowUp"] * 20 + ["Tab"]:
        page.keyboard.press(key)
    for key in ["Shift+ArrowLeft"] * 10 + ["Shift+ArrowDown"] * 20:
        page.keyboard.press(key)
    expect(page.locator("#shapes li")).to_have_count(1)
    assert "line-1: [[200, 0], [200, 300]]" in page.get_by_label("YAML").input_value()
    assert arrow_side(page, 200) == "left"


def test_a_finger_draws_on_a_phone(shop: Shop) -> None:
    page = shop.open(360, 740, has_touch=True, is_mobile=True)
    page.get_by_role("button", name="Enlarge door").tap()
    page.get_by_role("button", name="Add line").tap()
    touch = page.context.new_cdp_session(page)
    for stroke in [[(100, 50), (100, 120), (100, 250)], [(100, 250), (150, 230), (300, 200)]]:
        for kind, point in zip(["touchStart", "touchMove", "touchMove"], stroke, strict=True):
            x, y = on_screen(page, *point)
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    numbers = re.findall(r"\d+", page.get_by_label("YAML").input_value().split("line-1:")[1])
    assert [int(number) for number in numbers] == pytest.approx([100, 50, 300, 200], abs=2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()


def test_a_job_takes_the_yaml_and_counts_as_the_arrows_point(shop: Shop) -> None:
    page = shop.page
    shop.file.write_text(shop.file.read_text() + page.get_by_label("YAML").input_value())
    page.get_by_role("button", name="All cameras").click()
    shop.run = Run(shop.stack, [MILLRACE], shop.file)
    expect(page.locator("#status")).to_have_text("Running")
    expect(tile(page, "door").locator(".count b")).to_have_text(["1 in, 0 out", re.compile("1 in all")])
    expect(tile(page, MARKUP).locator(".count b")).to_have_text(["0 in, 1 out"])
    expect(tile(page, "door").locator(".since")).to_have_text(re.compile(r"since .*\d:\d\d"))
    expect(page.locator("#events")).to_contain_text(f"{MARKUP} · line-1")
    expect(page.locator("#lag")).to_have_text("0 records")
    assert page.locator("main img, #events small *").count() == 0


def test_run_serves_the_counts_to_prometheus(shop: Shop) -> None:
    address = re.findall(r"http://127\.0\.0\.1:\d+/metrics", shop.run.log.read_text())[0]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as reply:
        lines = [line for line in reply.read().decode().splitlines() if 'name="front: door"' in line]
    assert [('event="in"' in line, line.split()[-1]) for line in lines] == [(True, "1.0")]


def test_each_box_lies_on_its_moving_object(shop: Shop) -> None:
    """The square moves a quarter of its side in each frame, so a box from the frame before would be far off."""
    page = shop.page
    video = crossing_square(shop.folder / "long.y4m", WIDTH, 2)
    command = [MILLRACE, "feed", shop.file, "--realtime", *[f"yard={video}"] * 30]
    feed = Server(shop.stack, command, shop.folder / "feed.log", "re-encoding")
    page.get_by_role("button", name="Enlarge yard").click()
    expect(page.locator(".state")).to_have_attribute("data-tone", "good")
    offsets: dict[int, float] = {}

    def measure() -> bool:
        picture = pixels(page)
        row = picture.crop((0, picture.height // 2, picture.width, picture.height // 2 + 1)).tobytes()
        colours = list(zip(row[0::3], row[1::3], row[2::3], strict=True))
        square = [x for x, rgb in enumerate(colours) if all(abs(a - b) < 30 for a, b in zip(rgb, SQUARE, strict=True))]
        outline = [x for x, rgb in enumerate(colours) if max(rgb[:2]) > 130]
        if square and outline and square[0] > 20 and square[-1] < picture.width - 20:
            offsets[square[0]] = max(abs(outline[0] - square[0]), abs(outline[-1] - square[-1])) * WIDTH / picture.width
        return len(offsets) >= 6

    until("six frames with a box", measure)
    feed.stop()
    assert max(offsets.values()) < 9
    page.get_by_role("button", name="All cameras").click()


def test_a_silent_camera_and_a_dead_letter_are_named(shop: Shop) -> None:
    page = shop.page
    junk = shop.folder / "junk.npy"
    junk.write_bytes(b"no clip")
    as_it_is = ["--set", "task=tensor", "--set", "kafka.format=", "--set", "cameras="]
    subprocess.run([MILLRACE, "feed", shop.file, *as_it_is, junk], check=True)
    expect(page.locator("#dead-letters li")).to_have_text([re.compile(r"unsupported-format.*junk\.npy.*offset \d")])
    expect(tile(page, "door")).to_contain_text("Silent for")
    until("the status line", lambda: shop.run.said("1 dead letters (most: unsupported-format), 0 skipped, lag 0"))


def test_the_broker_goes_and_comes_back(shop: Shop) -> None:
    page = shop.page
    shop.run.kill()
    shop.broker.kill()
    expect(page.get_by_role("alert")).to_contain_text("The broker is away")
    shop.broker.start()
    subprocess.run([MILLRACE, "feed", shop.file, f"gate={shop.folder / 'once.y4m'}"], check=True)
    expect(tile(page, "gate").locator(".state")).to_contain_text("no results")
    expect(page.get_by_role("alert")).not_to_contain_text("The broker is away")
    expect(tile(page, "door").locator(".count b").first).to_have_text("1 in, 0 out")
