"""Sentences on the analyses before and beside a signature."""

from collections.abc import Iterator

from pancfs.reporting.citations import Cite, cite
from pancfs.reporting.omics import criteria, dmp_params
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed


def filters(results: Results) -> Iterator[str | Cite]:
    if results.deg:
        params = results.deg.params
        test = f"{params['test']} test"
        if terms := [*params["covariates"], *filter(None, [params.get("pair_key")])]:
            test += f", adjusted for {listed(terms)}"
        yield f"Differentially expressed genes were called for {criteria(params)} ({test})."
        yield cite("edgeR")
    if params := dmp_params(results):
        yield f"Differentially methylated probes were called for {criteria(params)}."
        yield cite(params["engine"], "limma")


def others(results: Results) -> Iterator[str | Cite]:
    if results.cox:
        params = results.cox.params
        strata = f", stratified by {params['strata']}" if "strata" in params else ""
        yield (
            f"Descriptive Cox models were fitted with the R package survival {params['survival']}, using "
            f"Efron's method for ties{strata}."
        )
        yield cite("survival")
    scans = {f" in {name}": scan for name, scan in results.scans.items()}
    if results.km_scan:
        scans[""] = results.km_scan
    for place, scan in scans.items():
        yield (
            f"Each gene's best Kaplan–Meier cut-off for {scan.endpoint}{place} was sought among those that "
            f"leave {count(scan.params['min_group'], 'patient')} on each side, and its log-rank p was "
            "corrected for that search."
        )
    if results.table_one:
        tests = filter(None, results.table_one.table["test"].unique())
        yield f"Patient groups were compared by these tests: {listed(tests)}."
    if results.enrich:
        params = results.enrich.params
        yield (
            f"Enrichment of {count(params['n_genes'], 'gene')} in {listed(params['gene_sets'])} was tested "
            f"against the {params['n_universe']:,} that could have been chosen, by the hypergeometric test "
            "with Benjamini and Hochberg's adjustment."
        )
