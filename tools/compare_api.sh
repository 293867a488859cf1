#!/usr/bin/env bash
# Fails if the public classes here break a program written against an earlier commit's.
# Usage: tools/compare_api.sh COMMIT
set -euo pipefail
cd "$(dirname "$0")/.."
modules=(engine local operators)
list=$(IFS=, && echo "${modules[*]}")
old=$(mktemp -d)
trap 'rm -rf "$old"' EXIT

release=${1:?give the commit of the release to compare with}
# A shallow clone lacks it.
git cat-file -e "$release" 2>/dev/null || git fetch -q origin "$release"
git archive "$release" | tar -x -C "$old"
(cd "$old" && mvn -B -q -Dquick -Dmaven.test.skip -pl "$list" -am package)
for module in "${modules[@]}"; do
  cp "$old/$module/target/millrace-$module"-*[0-9].jar "$old/millrace-$module.jar"
done
mvn -B -q -Dquick -Dmaven.test.skip -Dprevious="$old" -pl "$list" -am verify
echo "No public class has changed in a way that breaks programs."
