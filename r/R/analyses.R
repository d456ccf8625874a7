#' Survival analyses and checks of a cohort
#'
#' * `pf_cox()`: univariate and multivariable Cox models of `genes` (by default, the signature's) and
#'   `covariates`.
#' * `pf_km_scan()`: the best Kaplan-Meier cut-off of each of `genes`, with a p that allows for the search.
#' * `pf_cohort_check()`: looks for too few events, distinct subgroups, outliers and repeated samples.
#' * `pf_label_survival()`: adds `prognosis`, "poor" or "good" by `horizon` days, to `$samples`.
#' * `pf_table_one()`: compares the patients of the groups in the column `groupby`.
#'
#' [pf_help()] lists all options, as in `pf_help("tl.cox")`.
#'
#' @inheritParams pf_signature
#' @return A [pf_result].
#' @examples
#' \dontrun{
#' cohort <- pf_simulate()
#' plot(pf_cox(cohort, genes = rownames(cohort)[1:3], covariates = "age"))
#' cohort |> pf_label_survival(horizon = 365) |> pf_table_one(groupby = "prognosis")
#' }
#' @export
pf_cox <- function(x, time = NULL, event = NULL, ...) {
  analyse("tl.cox", x, list(...), time, event)
}

#' @rdname pf_cox
#' @export
pf_km_scan <- function(x, time = NULL, event = NULL, ..., seed = NULL) {
  analyse("tl.km_scan", x, seeded(seed, ...), time, event)
}

#' @rdname pf_cox
#' @export
pf_cohort_check <- function(x, time = NULL, event = NULL, ...) {
  analyse("tl.cohort_check", x, list(...), time, event)
}

#' @rdname pf_cox
#' @export
pf_label_survival <- function(x, time = NULL, event = NULL, ...) {
  analyse("pp.label_survival", x, list(...), time, event)
}

#' @rdname pf_cox
#' @export
pf_table_one <- function(x, ...) analyse("tl.table_one", x, list(...))

#' Differential expression, methylation and enrichment
#'
#' * `pf_deg()`: differentially expressed genes, by edgeR, from raw counts. The column `groupby` (`"tissue"`)
#'   holds the classes, and `reference` (`"normal"`) is the one to compare with.
#' * `pf_dmp()`: differentially methylated probes, by ChAMP or limma, from beta values. The same options.
#' * `pf_key_genes()`: the genes of `pf_deg()` that carry a probe of `pf_dmp()`. Pass its result on with
#'   `mask_var = "key_gene"` to keep to them.
#' * `pf_enrich()`: which of `gene_sets` (GO by default; a GMT file; a named list) hold more of the chosen
#'   genes than chance would give.
#'
#' [pf_help()] lists all options, as in `pf_help("tl.deg")`.
#'
#' @inheritParams pf_signature
#' @param methylation The result of `pf_dmp()`. Without it, all differentially expressed genes are key genes.
#' @param genes Gene names. By default, those of `x`: the result of [pf_select()], [pf_signature()] (the top
#'   of its ranking), `pf_deg()` or `pf_key_genes()`.
#' @return A [pf_result].
#' @examples
#' \dontrun{
#' cohort <- pf_simulate()
#' key <- pf_key_genes(pf_deg(cohort), pf_dmp(pf_simulate_methylation(cohort)))
#' pf_signature(key, mask_var = "key_gene")
#' }
#' @export
pf_deg <- function(x, ...) analyse("tl.deg", x, list(...))

#' @rdname pf_deg
#' @export
pf_dmp <- function(x, ...) analyse("tl.dmp", x, list(...))

#' @rdname pf_deg
#' @export
pf_key_genes <- function(x, methylation = NULL, ...) {
  options <- list(
    methylation = if (!is.null(methylation)) as_cohort(methylation),
    deg_key = if (inherits(x, "pf_deg")) x$key, dmp_key = if (inherits(methylation, "pf_dmp")) methylation$key
  )
  analyse("tl.key_genes", x, c(Filter(Negate(is.null), options), list(...)))
}

#' @rdname pf_deg
#' @export
pf_enrich <- function(x, genes = NULL, ...) {
  own <- if (inherits(x, c("pf_select", "pf_deg", "pf_key_genes"))) x$key
  own <- if (inherits(x, "pf_signature")) x$params$ranking_key else own
  analyse("tl.enrich", x, list(genes = genes %||% own %||% "ranking", ...))
}

#' Transform and pool cohorts
#'
#' The analyses normalise on their own, so these are for looking at the values, or for pooling.
#'
#' * `pf_normalize()`: puts the values on the log2 scale. Counts become log2(CPM + 1).
#' * `pf_wavelet_denoise()`: keeps the low frequencies of each sample's profile, by `wavelet` and `level`.
#'   `as.matrix(result$cohort, "wavelet")` gives them.
#' * `pf_combine()`: pools cohorts. Each keeps its own scaling and baseline hazard, and validation leaves
#'   out one at a time.
#'
#' @inheritParams pf_signature
#' @param cohorts A named list of cohorts with follow-up, from [pf_read()] or as containers.
#' @return A [pf_cohort] or, from `pf_wavelet_denoise()`, a [pf_result].
#' @examples
#' \dontrun{
#' as.matrix(pf_normalize(pf_simulate()))[1:3, 1:3]
#' pf_combine(list(first = pf_simulate(seed = 1), second = pf_simulate(seed = 2)))
#' }
#' @export
pf_normalize <- function(x, ...) analyse("pp.normalize", x, list(...))

#' @rdname pf_normalize
#' @export
pf_wavelet_denoise <- function(x, ..., seed = NULL) analyse("pp.wavelet_denoise", x, seeded(seed, ...))

#' @rdname pf_normalize
#' @export
pf_combine <- function(cohorts, ...) python_call("pp.combine", list(cohorts = named_cohorts(cohorts), ...))

#' Simulated and public cohorts
#'
#' * `pf_simulate()`: simulated counts and follow-up. `$genes$planted` marks the truly prognostic genes.
#'   Another seed gives other patients with the same disease.
#' * `pf_simulate_methylation()`: simulated beta values for the same samples.
#' * `pf_tcga()`: a TCGA project's counts and overall survival, downloaded once from UCSC Xena.
#'
#' @inheritParams pf_signature
#' @param cohort A cohort from `pf_simulate()`.
#' @param project Such as `"PAAD"`.
#' @param ... For `pf_simulate()`: `n_tumors`, `n_normals`, `n_genes`, `n_planted`. For
#'   `pf_simulate_methylation()`: `n_probes`. For `pf_tcga()`: `methylation`, `all_histologies`, `cache`.
#' @return A [pf_cohort]. With `methylation = TRUE`, a list of two: the counts and the beta values.
#' @examples
#' \dontrun{
#' pf_simulate(n_tumors = 100, n_genes = 500, seed = 1)
#' }
#' @export
pf_simulate <- function(..., seed = NULL) python_call("datasets.simulate", seeded(seed, ...))

#' @rdname pf_simulate
#' @export
pf_simulate_methylation <- function(cohort, ..., seed = NULL) {
  python_call("datasets.simulate_methylation", seeded(seed, adata = cohort, ...))
}

#' @rdname pf_simulate
#' @export
pf_tcga <- function(project, ...) python_call("datasets.tcga", list(project = project, ...))
