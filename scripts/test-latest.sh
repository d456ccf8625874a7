#!/usr/bin/env bash
# Test pancfs on Python 3.14 with the newest dependencies, and on a current R.
#
#   scripts/test-latest.sh                    build the environment if need be, then run every test
#   scripts/test-latest.sh tests/r      arguments go to pytest
#   scripts/test-latest.sh --build            only build or update the environment
#
# Needs micromamba and a C compiler. Everything is kept in .venv-latest; delete that folder to start afresh.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix="$PWD/.venv-latest"

# Debian 13 builds its Bioconductor packages for R 4.5, so that is the R to pair them with.
conda_packages=(
    python=3.14 uv r-base=4.5 'r-glmnet>=5' r-survival r-reticulate r-png r-testthat r-lintr r-knitr r-markdown
    r-locfit r-statmod r-abind r-matrixstats r-crayon r-httr r-jsonlite r-biocmanager r-maxstat
)
debian_suite=trixie
bioconductor=(
    edgeR limma SummarizedExperiment BiocGenerics Biobase S4Vectors IRanges XVector GenomicRanges GenomeInfoDb
    GenomeInfoDbData UCSC.utils MatrixGenerics DelayedArray S4Arrays SparseArray zlibbioc
)

# conda-forge has no Bioconductor. Unpack Debian's builds into this R's library; the system is not touched.
unpack_from_debian() {
    local work="$prefix/debian" mirror
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
    mkdir -p "$work/lists/partial" "$work/debs"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $debian_suite main" >"$work/sources.list"
    local options=(
        -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists"
        -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)"
    )
    local names=("${bioconductor[@],,}")
    apt-get "${options[@]}" update
    (cd "$work/debs" && apt-get "${options[@]}" download "${names[@]/#/r-bioc-}")
    for deb in "$work"/debs/*.deb; do dpkg-deb --extract "$deb" "$work/root"; done
    cp -r "$work"/root/usr/lib/R/site-library/* "$prefix/lib/R/library/"
    rm -r "$work"
}

install_bioconductor() {
    if apt-get indextargets 'Origin: Debian' 2>/dev/null | grep -c . >/dev/null; then
        unpack_from_debian
    else
        Rscript -e 'BiocManager::install(c("edgeR", "limma", "SummarizedExperiment"), update = FALSE)'
    fi
}

if [[ ! -x "$prefix/bin/Rscript" ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${conda_packages[@]}"
fi
export PATH="$prefix/bin:$PATH" R_HOME="$prefix/lib/R"
unset R_LIBS R_LIBS_SITE VIRTUAL_ENV
export R_LIBS_USER="$R_HOME/library"

[[ -d "$R_HOME/library/edgeR" ]] || install_bioconductor
# rpy2 is compiled against one R, so a build cached for another must not be reused.
UV_CACHE_DIR="$prefix/cache" uv pip install --quiet --upgrade --python "$prefix/bin/python" --editable '.[r,test]'

python --version
uv pip list --quiet --python "$prefix/bin/python" |
    grep -E '^(anndata|keras|matplotlib|numpy|pandas|rpy2|scanpy|scikit-learn|scipy|statsmodels|tensorflow) '
Rscript -e '
    cat(R.version.string, "\n")
    for (name in c("edgeR", "limma", "glmnet", "survival", "reticulate", "SummarizedExperiment")) {
        cat(name, getNamespaceVersion(loadNamespace(name)), "\n")
    }
    stopifnot(packageVersion("edgeR") >= "4.0", packageVersion("glmnet") >= "5.0")'
[[ "${1:-}" == --build ]] && exit

status=0
python -m pytest "$@" || status=1
scripts/test-r.sh "$prefix/bin/python" || status=1
exit $status
