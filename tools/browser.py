"""Headless Chromium on the live page, and a video for it to show."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from servers import PATIENCE_S, Server, Stalled

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
SQUARE = (32, 64, 240)
FPS = 5


def chromium(stack: ExitStack) -> Any:
    """The one on the PATH, or that $CHROMIUM names. Playwright downloads none."""
    from playwright.sync_api import sync_playwright

    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program:
        raise Stalled("Chromium is not on the PATH; install it, or set CHROMIUM")
    playwright = stack.enter_context(sync_playwright())
    return stack.enter_context(playwright.chromium.launch(executable_path=program, args=FLAGS))


def new_page(browser: Any, width: int, height: int, **options: object) -> Any:
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(PATIENCE_S * 1000)
    return page


def watch(stack: ExitStack, millrace: object, job_file: Path) -> Server:
    """Its greeting is the page's address."""
    return Server(stack, [millrace, "watch", job_file, "--port", 0], job_file.parent / "watch.log", r"http://\S+/")


def crossing_square(file: Path, width: int, crossings: int) -> Path:
    """A Y4M video, 4:3. In each six seconds, a blue square crosses it once from left to right, through its middle."""
    height, side, steps = width * 3 // 4, width // 5, 6 * FPS
    frames = []
    for step in range(steps):
        picture = Image.new("RGB", (width, height), (40, 42, 46))
        left, top = round((width + 3 * side) * step / steps) - 2 * side, (height - side) // 2
        ImageDraw.Draw(picture).rectangle((left, top, left + side - 1, top + side - 1), SQUARE)
        frames.append(b"FRAME\n" + b"".join(plane.tobytes() for plane in picture.convert("YCbCr").split()))
    header = f"YUV4MPEG2 W{width} H{height} F{FPS}:1 Ip A1:1 C444 XCOLORRANGE=FULL\n"
    file.write_bytes(header.encode() + b"".join(frames) * crossings)
    return file
