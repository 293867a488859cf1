"""Live cameras from a real RTSP server. Needs the programs mediamtx and ffmpeg, which conda-forge has."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from servers import HOST, Server, Stalled, free_port, rest

from .cameras import SHAPES
from .memory import levels_off
from .site import Finding, Site
from .topics import Topics

SECONDS = 600
OUTAGE_S = 10
FPS = 5
PASSWORD = "p4ss#word"
ENCODERS = {"door": "libx264", "yard": "libx265 -x265-params open-gop=0:log-level=none"}


def rtsp_server(site: Site, port: int) -> Server:
    """Only RTSP over TCP, on loopback. Anyone may publish, and reading takes a password."""
    users = [
        {"user": "any", "permissions": [{"action": "publish"}]},
        {"user": "viewer", "pass": PASSWORD, "permissions": [{"action": "read"}]},
    ]
    off = dict.fromkeys(["rtmp", "hls", "webrtc", "srt", "api", "metrics", "pprof", "playback"], False)
    rtsp = {"rtspAddress": f"{HOST}:{port}", "rtspTransports": ["tcp"], "rtspEncryption": "no"}
    config = site.folder / "mediamtx.yml"
    config.write_text(json.dumps({**off, **rtsp, "authInternalUsers": users, "paths": {name: {} for name in ENCODERS}}))
    return Server(site.stack, ["mediamtx", config], site.folder / "mediamtx.log", "listener opened")


def recording(site: Site, name: str) -> Path:
    """Eight seconds in which a red square crosses the picture once, with a key frame in each."""
    file = site.folder / f"{name}.mp4"
    scene = "color=gray:400x240:10:8[back];color=red:80x80:10:8[square];[back][square]overlay=t*60-80:80"
    options = f"-f lavfi -i {scene} -g 10 -bf 0 -c:v {ENCODERS[name]}"
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *options.split(), file], check=True)
    return file


def camera(site: Site, name: str, port: int) -> Server:
    command = ["ffmpeg", "-nostdin", "-nostats", "-re", "-stream_loop", -1, "-i", recording(site, name), "-c", "copy"]
    command += ["-f", "rtsp", "-rtsp_transport", "tcp", f"rtsp://{HOST}:{port}/{name}"]
    return Server(site.stack, command, site.folder / f"{name}.log", "Output #0")


def live_cameras(site: Site) -> Iterator[Finding]:
    """An H.264 and an H.265 camera, through `feed` and a job with a line. Their server is killed halfway."""
    if not (shutil.which("mediamtx") and shutil.which("ffmpeg")):
        raise Stalled("this trial needs mediamtx and ffmpeg on the PATH")
    port = free_port()
    server = rtsp_server(site, port)
    cameras = [camera(site, name, port) for name in ENCODERS]
    topics = Topics(site.stack, site.broker.greeting, "rtsp")
    kafka = {"bootstrap-servers": topics.servers, "input": topics.input, "output": topics.output}
    job = {**SHAPES, "lines": {"middle": [[200, 240], [200, 0]]}, "kafka": kafka}
    file = site.folder / "rtsp.yaml"
    file.write_text(json.dumps(job))
    run = site.run(file)
    sources = [f"{name}=rtsp://viewer:{PASSWORD}@{HOST}:{port}/{name}" for name in ENCODERS]
    feed = Server(site.stack, [site.options.millrace, "feed", file, *sources], site.folder / "feed.log", "connected")
    topics.committed.wait_for(1)

    resident = []
    for fifth in range(5):
        time.sleep(site.scaled(SECONDS) / 5)
        resident.append((feed.resident_mib(), run.resident_mib()))
        if fifth == 1:
            for process in [server, *cameras]:
                process.kill()
            time.sleep(OUTAGE_S)
            for process in [server, *cameras]:
                process.start()
    feed.stop()
    stopped_ms = round(time.time() * 1000)

    def frames(name: str) -> list[int]:
        results = [json.loads(result.value()) for result in topics.committed.records if result.key() == name.encode()]
        return [result["frame"]["timestamp"] for result in results]

    topics.committed.wait_until(lambda _: all(frames(name)[-1:] > [stopped_ms - 15_000] for name in ENCODERS))
    for name in ENCODERS:
        times = frames(name)
        gaps = [later - earlier for earlier, later in pairwise(times)]
        long = [gap / 1000 for gap in gaps if gap > 2 * 1000 / FPS]
        holds = min(gaps) > 0 and len(long) == 1 and long[0] < OUTAGE_S + 30 and times[-1] < stopped_ms + 1000
        yield Finding(holds, f"{name}: {len(times)} frames in order over {sum(gaps) // 1000} s, with gaps of {long} s")
    dead = topics.reader(topics.dead_letters).read(5)
    restarts = len(rest(f"{run.job()}/exceptions")["exceptionHistory"]["entries"])
    yield Finding(not dead and not restarts, f"{len(dead)} dead letters, {restarts} restarts")
    yield Finding(feed.process.returncode == 0 and not feed.said("p4ss"), "feed ended well, and showed no password")
    yield levels_off("feed's resident MiB after each fifth", [figures[0] for figures in resident])
    yield levels_off("the job's", [figures[1] for figures in resident])
