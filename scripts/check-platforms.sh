#!/usr/bin/env bash
# Resolve the dependencies for each platform and Python, from wheels alone: users have no compiler.
# Each must resolve at the newest versions and at those of constraints.txt, with TensorFlow except on Intel Macs.
#
#   scripts/check-platforms.sh     needs uv, on the PATH or named by UV
#
# The [r] extra is left out, because rpy2 is built on the user's computer.
set -euo pipefail
cd "$(dirname "$0")/.."
platforms=(
  x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc x86_64-manylinux_2_28 aarch64-manylinux_2_28
)

status=0
for platform in "${platforms[@]}"; do
  [[ $platform == x86_64-apple-darwin ]] && expected=without || expected=with
  for python in 3.11 3.12 3.13 3.14; do
    for constraints in "" constraints.txt; do
      result=unresolved
      if packages=$("${UV:-uv}" pip compile --quiet --no-header --no-annotate --only-binary :all: pyproject.toml \
        --python-platform "$platform" --python-version "$python" ${constraints:+--constraint "$constraints"}); then
        grep -q '^tensorflow==' <<<"$packages" && result="with TensorFlow" || result="without TensorFlow"
      fi
      [[ $result == "$expected TensorFlow" ]] && verdict=ok || verdict=FAILED
      [[ $verdict == ok ]] || status=1
      printf '%-8s%-25s%-6s%-17s%s\n' "$verdict" "$platform" "$python" "${constraints:-newest}" "$result"
    done
  done
done
exit $status
