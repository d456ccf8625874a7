#!/usr/bin/env bash
# Lint the R package, build it (which runs its vignette), and run R CMD check with the tests.
#
#   scripts/test-r.sh [PYTHON]     PYTHON has pancfs installed; by default .venv/bin/python
#
# Any lint, error or warning fails the run. Nothing is written in the repository.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
absolute() { [[ "$1" == /* ]] && echo "$1" || echo "$PWD/$1"; }

python=$(command -v "${1:-$root/.venv/bin/python}") || { echo "There is no Python at ${1:-.venv}." >&2; exit 1; }
RETICULATE_PYTHON=$(absolute "$python")
PANCFS_DATA=$(absolute "${PANCFS_DATA:-$root/../shared/data}")
export RETICULATE_PYTHON PANCFS_DATA LC_ALL=C.UTF-8
export CI=true # without it, the tests skip if Python has no pancfs
export _R_CHECK_SYSTEM_CLOCK_=false _R_CHECK_CRAN_INCOMING_=false _R_CHECK_TESTS_NLINES_=0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# R CMD check reads the repositories' indexes to look for cyclic dependencies. An empty one keeps it offline.
mkdir -p repository/src/contrib library
touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$work/repository'))" >profile.R
export R_PROFILE_USER="$work/profile.R"

# lintr needs the installed package to see the functions of other files.
R CMD INSTALL --no-docs --no-byte-compile --library=library "$root/r" >install.log 2>&1 || { cat install.log; exit 1; }
Rscript -e '
    .libPaths(c("library", .libPaths()))
    lints <- lintr::lint_package(commandArgs(TRUE))
    print(lints)
    cat("lintr:", length(lints), "lints\n")
    quit(status = length(lints) > 0)' "$root/r"

R CMD build "$root/r"
R CMD check --no-manual --no-vignettes pancfs_*.tar.gz
sed -n '/^\[ FAIL/,/^>/p' pancfs.Rcheck/tests/testthat.Rout | grep -v '^>'
! grep -E '^Status:.*(ERROR|WARNING)' pancfs.Rcheck/00check.log
