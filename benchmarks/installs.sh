#!/usr/bin/env bash
# Install a wheel (without R) and the repository's git URL (with R) outside the checkout, and run the demo in each.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
uv=$root/.venv/bin/uv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$uv" build --quiet --wheel --out-dir dist "$root"
for requirement in dist/*.whl "pancfs[r] @ git+file://$root"; do
  echo "== $requirement"
  "$uv" venv --quiet --clear --python "${PYTHON:-python3}" environment
  "$uv" pip install --quiet --python environment "$requirement"
  environment/bin/pancfs demo -o demo --force
done
