#!/usr/bin/env bash
# Measures the tracker's CPU time for each frame, with two lines and a zone, on crowds of 50 to 500.
#
# Usage: tools/bench_tracking.sh
#
# It uses the launcher's build, unless CLASSPATH names the engine's classes.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${CLASSPATH:-}" ]; then
  "$root/millrace" --version >&2
  CLASSPATH=$root/cli/target/millrace-cli.jar
fi
java -XX:+UseSerialGC -cp "$CLASSPATH" "$root/tools/speed/TrackTimes.java"
