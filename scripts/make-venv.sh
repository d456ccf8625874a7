#!/usr/bin/env bash
# Make sure that .venv holds a supported Python and uv. A sound one is kept, and a broken one replaced.
#
#   scripts/make-venv.sh [PYTHON]     if PYTHON is too old or too new, uv finds or downloads another
set -euo pipefail
cd -P "$(dirname "$0")/.."
python=${1:-python3}
versions=$(sed -n 's/^requires-python = "\(.*\)"/\1/p' pyproject.toml)

supported() {
  "$1" -c '
import re, sys
oldest, too_new = ((3, int(minor)) for minor in re.findall(r"3\.(\d+)", sys.argv[1]))
sys.exit(not oldest <= sys.version_info[:2] < too_new)' "$versions"
}

sound() {
  [[ -f .venv/pyvenv.cfg ]] && supported .venv/bin/python && .venv/bin/uv --version || return
  [[ -f .venv/installed ]] || return 0
  # A command names its Python by the full path, which is wrong once the clone has moved.
  grep -F "$PWD/.venv/bin/python" .venv/bin/pancfs && .venv/bin/python -c 'import anndata'
}

if sound >/dev/null 2>&1; then
  .venv/bin/uv pip check --quiet --python .venv/bin/python 2>/dev/null || touch .venv/pyvenv.cfg
  exit
fi

# If .venv is activated, neither its Python nor its uv will do.
PATH=${PATH//"$PWD/.venv/bin:"/}
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
if ! uv=$(command -v uv); then
  uv=$tools/bin/uv
  # uv is a program of its own, so it runs whichever Python installed it.
  if ! { "$python" -m venv "$tools" && "$tools/bin/pip" install --quiet --ignore-requires-python uv; }; then
    echo "$python could not install uv. Install uv yourself (see docs/install.md), then run this again." >&2
    exit 1
  fi
fi

if ! supported "$python" 2>/dev/null; then
  echo "pancfs needs Python $versions, which $python is not. Looking for another."
  python=$versions
fi
if [[ -e .venv || -L .venv ]]; then
  echo "Replacing .venv, which is broken or has an unsupported Python."
  rm -rf .venv
fi
if ! "$uv" venv --quiet --no-project --python "$python" .venv; then
  echo "Install Python $versions, then run: make PYTHON=/path/to/that/python" >&2
  exit 1
fi
"$uv" pip install --quiet --python .venv/bin/python uv pip
