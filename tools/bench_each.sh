#!/usr/bin/env bash
# Measures the CPU time of `each` on ten crops, against that of the detector plus the classifier's bare batch of ten.
#
# Usage: tools/bench_each.sh PICTURE DETECTOR CLASSIFIER [OUTPUT]
#
# OUTPUT names the scores of a classifier that has several outputs. It uses the launcher's build, unless CLASSPATH names
# the engine's classes.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${CLASSPATH:-}" ]; then
  "$root/millrace" --version >&2
  CLASSPATH=$root/cli/target/millrace-cli.jar
fi
java -XX:+UseSerialGC -Djava.awt.headless=true -cp "$CLASSPATH" "$root/tools/speed/EachTimes.java" "$@"
