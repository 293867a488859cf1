"""Processes that stand still for a while, as in a long garbage collection or a virtual machine's migration."""

import signal
import time
from collections.abc import Iterator

from .site import Finding, Site
from .workloads import Calls, steady

IDLE_TIMEOUT_S = 6
PAUSE_S = 20
CHUNKS_PER_SECOND = 16


def live_calls(site: Site) -> Iterator[Finding]:
    """Pauses the broker and then the job for longer than the idle timeout. No call may end because of that."""
    calls = Calls(site, settings={"audio.idle-timeout": f"{IDLE_TIMEOUT_S}s", "flink": {"parallelism.default": 2}})
    run = site.run(calls.file)
    with steady([calls], CHUNKS_PER_SECOND):
        calls.progress()
        for server in [site.broker, run]:
            server.process.send_signal(signal.SIGSTOP)
            try:
                time.sleep(PAUSE_S)
            finally:
                server.process.send_signal(signal.SIGCONT)
            calls.progress()
    yield calls.verdict()
