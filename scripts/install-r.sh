#!/usr/bin/env bash
# Install R and the named R packages, unless they are there: by apt on Debian and Ubuntu, else by BiocManager.
set -euo pipefail

missing() {
  Rscript -e 'cat(Filter(function(name) !nzchar(system.file(package = name)), commandArgs(TRUE)))' "$@"
}

if command -v apt-get >/dev/null && [[ "$(command -v R || echo /usr/bin/R)" =~ ^(/usr)?/bin/R$ ]]; then
  packages=(r-base-core r-base-dev libtirpc-dev)  # the last two to build rpy2
  for name in "$@"; do
    case $name in
      edgeR | limma | org.Hs.eg.db | GO.db | SummarizedExperiment) packages+=("r-bioc-${name,,}") ;;
      *) packages+=("r-cran-${name,,}") ;;
    esac
  done
  if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u)" != installed ]; then
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
  fi
elif ! command -v Rscript >/dev/null; then
  echo "R is not installed. See r-project.org." >&2
  exit 1
elif [ -n "$(missing "$@")" ]; then
  # shellcheck disable=SC2046
  Rscript -e '
    if (identical(getOption("repos")[["CRAN"]], "@CRAN@")) chooseCRANmirror(graphics = FALSE, ind = 1)
    if (!requireNamespace("BiocManager", quietly = TRUE)) install.packages("BiocManager")
    BiocManager::install(commandArgs(TRUE), update = FALSE, ask = FALSE)' $(missing "$@")
fi

if [ -n "$(missing "$@")" ]; then
  echo "These R packages could not be installed: $(missing "$@")" >&2
  exit 1
fi
