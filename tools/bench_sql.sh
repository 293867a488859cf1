#!/usr/bin/env bash
# Measures ML_PREDICT beside the same detection job in the DataStream API, in interleaved rounds.
#
# Usage: tools/bench_sql.sh MODEL PICTURE [PICTURES_A_ROUND (default: 100)] [ROUNDS (default: 9)]
#
# It builds the sql module, unless CLASSPATH names its classes with those of its tests' dependencies.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
if [ $# -lt 2 ] || [ $# -gt 4 ]; then
  sed -n 's/^# Usage/Usage/p' "$0" >&2
  exit 2
fi

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
if [ -z "${CLASSPATH:-}" ]; then
  (cd "$root" && mvn -B -q -Dquick -DskipTests -pl sql -am package dependency:build-classpath \
    -Dmdep.outputFile="$classes/classpath") >&2
  CLASSPATH=$root/sql/target/classes:$(cat "$classes/classpath")
fi

# Flink cannot load functions from a source file that Java runs directly.
javac -proc:none -cp "$CLASSPATH" -d "$classes" "$root/tools/speed/SqlRace.java"
java -Djava.awt.headless=true -XX:+UseSerialGC -XX:MaxNewSize=96m --add-opens=java.base/java.util=ALL-UNNAMED \
  -Dlog4j2.level=off -cp "$classes:$CLASSPATH" SqlRace "$1" "$2" "${3:-100}" "${4:-9}"
