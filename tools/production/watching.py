"""The live page under many cameras."""

import json
import re
import subprocess
from collections.abc import Iterator

import psutil

from browser import chromium, crossing_square, new_page, watch
from servers import Server

from .memory import levels_off
from .site import Finding, Site

CAMERAS = 16
SECONDS = 600
WARM_UP_S = 60


def sixteen_cameras(site: Site) -> Iterator[Finding]:
    """Small pictures at two frames a second, so that two cores can run the cameras, the job and the browser."""
    kafka = {"bootstrap-servers": site.broker.greeting, "format": "video", "input": "cameras", "output": "watched"}
    job = {"task": "detect", "model": "builtin:shapes", "video": {"fps": 2}, "kafka": kafka}
    file = site.folder / "cameras.yaml"
    file.write_text(json.dumps({**job, "lines": {"middle": [[80, 115], [80, 5]]}}))
    site.run(file)
    server = watch(site.stack, site.options.millrace, file)
    video = site.folder / "square.mp4"
    raw = crossing_square(site.folder / "square.y4m", 160, (site.scaled(SECONDS) + 6 * WARM_UP_S) // 6)
    encode = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(raw), "-pix_fmt", "yuv420p", "-g", "10", str(video)]
    subprocess.run(encode, check=True)
    sources = [f"camera-{number + 1}={video}" for number in range(CAMERAS)]
    Server(site.stack, [site.options.millrace, "feed", file, "--realtime", *sources], site.folder / "feed.log", "^")
    browser = chromium(site.stack)
    page = new_page(browser, 1440, 900)
    page.goto(server.greeting)
    tab = page.context.new_cdp_session(page)
    processes = browser.new_browser_cdp_session()
    page.wait_for_timeout(WARM_UP_S * 1000)

    def measure() -> dict[str, int]:
        tab.send("HeapProfiler.collectGarbage")
        found = processes.send("SystemInfo.getProcessInfo")["processInfo"]
        renderers = [psutil.Process(process["id"]) for process in found if process["type"] == "renderer"]
        resident_mib = server.resident_mib()
        live_bytes = re.findall(r"Total\s+\d+\s+(\d+)", server.jcmd("GC.class_histogram"))[0]
        return {
            "the server's resident MiB": resident_mib,
            "the server's live heap, in KiB": int(live_bytes) >> 10,
            "the page's resident MiB": max(renderer.memory_info().rss for renderer in renderers) >> 20,
            "the page's heap, in KiB": int(tab.send("Runtime.getHeapUsage")["usedSize"]) >> 10,
            "the page's nodes": tab.send("Memory.getDOMCounters")["nodes"],
        }

    samples, clocks = [], []
    for _ in range(5):
        page.wait_for_timeout(site.scaled(SECONDS) * 1000 / 5)
        # Playwright's first locator adds its own script to the page's heap, so every sample must come after that.
        clocks.append(page.locator(".state").all_inner_texts())
        samples.append(measure())
    playing = sum(len(set(times)) == len(clocks) for times in zip(*clocks, strict=True))
    yield Finding(playing == CAMERAS, f"{playing} cameras showed a new frame at each fifth")
    yield Finding(page.locator("#status").inner_text() == "Running", f"results: {page.locator('#rate').inner_text()}")
    for title in samples[0]:
        yield levels_off(f"{title} after each fifth", [sample[title] for sample in samples])
