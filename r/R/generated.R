# Written by scripts/r_package/generate.py from Python's signatures and docstrings. Do not edit.

method_settings <- c("activation", "dropout", "epochs", "filters", "gate_step", "gene_order", "genes",
                     "hidden", "horizon", "learning_rate", "level", "members", "min_class_size", "n_folds",
                     "nonlinear", "repeats", "settle", "step_size", "tolerance", "top_n", "trials",
                     "wavelet")
python_versions <- c("3.11", "3.12", "3.13", "3.14")

#' Methods and their settings
#'
#' @description
#' Choose one with `method`, and give its settings by name, as in `pf_signature(x, method =
#' "selection_layer", trials = 100)`. The defaults are shown.
#'
#' * `"gated"`: gated. Settings: `nonlinear = FALSE`.
#' * `"selection_layer"`: selection_layer. Settings: `activation = "linear"`, `dropout = 0.5`, `epochs =
#'   100`, `hidden = c(500, 500, 500)`, `horizon = 365`, `learning_rate = 0.001`, `settle = FALSE`,
#'   `tolerance = 0.0`, `top_n = c(10, 50)`, `trials = 1000`.
#' * `"wavelet_cnn"`: wavelet_cnn. Settings: `epochs = 50`, `filters = 8`, `gene_order = "name"`, `horizon =
#'   1095.75`, `level = 2`, `min_class_size = 5`, `repeats = 100`, `wavelet = "bior1.5"`.
#' * `"swt_cnn"`: swt_cnn. Settings: `epochs = 200`, `filters = 64`, `gene_order = "name"`, `horizon =
#'   1095.75`, `min_class_size = 5`, `repeats = 100`, `wavelet = "sym4"`.
#' * `"lasso"`: LASSO. Settings: `n_folds = 10`.
#' * `"univariate"`: univariate. Settings: none.
#' * `"gene_list"`: gene_list. Settings: `genes = NULL`.
#' @name pf_methods
NULL

#' Pool cohorts with survival, to train on all of them at once
#'
#' @description
#' Pool cohorts with survival, to train on all of them at once.
#'
#' Every analysis then gives each cohort its own scaling and baseline hazard, and validation leaves out one
#' cohort at a time.
#'
#' @param cohorts A named list of cohorts with follow-up, each from [pf_read()] or a container.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param mix_endpoints Allow cohorts whose endpoints differ. The pooled endpoint is then named after all of
#'   them.
#' @param key_added The name of the new `$samples` column that says which cohort a patient is from.
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @return A [pf_cohort].
#' @examplesIf pf_available()
#' first <- pf_simulate(n_tumors = 40, n_genes = 100, seed = 1)
#' pf_combine(list(first = first, second = pf_simulate(n_tumors = 40, n_genes = 100, seed = 2)))
#' @export
pf_combine <- function(cohorts, ..., mix_endpoints = FALSE, key_added = "cohort", time_key = NULL,
                       event_key = NULL, event_value = NULL, time_unit = NULL, endpoint = NULL,
                       tissue = NULL, patient = NULL, layer = NULL, mask_var = NULL, min_expression = NULL,
                       protein_coding = NULL) {
  options <- given(environment(), "pf_combine")
  call_directly("pp.combine", options)
}

#' Label patients by whether they had the event by a horizon, for use as `groupby`
#'
#' @description
#' Label patients by whether they had the event by a horizon, for use as `groupby`.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param horizon The day of follow-up that separates a poor prognosis from a good one.
#' @param key_added The name of the new column, and whether to write to a copy and return that.
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param layer Take the values from this layer instead of `X`.
#' @return A [pf_result], whose parts are those below.
#'
#' * `obs[key_added]`: `"poor"` for an event by the horizon, `"good"` for follow-up to it without one. A
#'   patient censored earlier has no label.
#' * `uns[key_added]`: `counts` (`good`, `poor` and `censored`), `flow` (who was left out, and why) and
#'   `params`.
#' @examplesIf pf_available()
#' pf_label_survival(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), horizon = 365)
#' @export
pf_label_survival <- function(x, time = NULL, event = NULL, ..., clinical = NULL, horizon = 365,
                              key_added = "prognosis", time_key = NULL, event_key = NULL,
                              event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL,
                              patient = NULL, layer = NULL) {
  options <- given(environment(), "pf_label_survival", read_options())
  analyse("pp.label_survival", options)
}

#' Put `X` on the log2 scale, by steps that need one sample alone
#'
#' @description
#' Put `X` on the log2 scale, by steps that need one sample alone.
#'
#' Counts become log2(CPM + 1) and linear values log2(x + 1). Log values, z-scores and methylation betas
#' stay as they are, so a second call changes nothing. The `tl` functions do the same themselves: call this
#' to see or plot the values that they use.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param ... Further options of [pf_read()], by name.
#' @param layer Take the values from this layer instead of `X`.
#' @param units What the values are, where neither [pf_read()] nor the values themselves settle it.
#' @return A [pf_cohort].
#' @examplesIf pf_available()
#' as.matrix(pf_normalize(pf_simulate(n_tumors = 20, n_genes = 100, seed = 0)))[1:3, 1:3]
#' @export
pf_normalize <- function(x, ..., layer = NULL, units = NULL) {
  options <- given(environment(), "pf_normalize", read_options())
  analyse("pp.normalize", options)
}

#' Keep the low-frequency part of each sample's log expression, by a stationary wavelet transform
#'
#' @description
#' Keep the low-frequency part of each sample's log expression, by a stationary wavelet transform.
#'
#' The transform runs along the genes, so each value becomes a blend of its neighbours in `gene_order`.
#' `method="wavelet_cnn"` does its own transform: call this to look at it, or to choose the level.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param ... Further options of [pf_read()], by name.
#' @param wavelet One of `pf.wavelets.BASES`.
#' @param level Each further level blends twice as many neighbours.
#' @param gene_order `"name"`, `"shuffled"`, a column of `$genes` to sort by, or a sequence of gene names.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Transform only these genes: a logical vector, or the name of such a column of `$genes`.
#' @param key_added Names the fields written.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result], whose parts are those below.
#'
#' * `layers[key_added]`: The approximation, on the input's log scale and in the order of `$genes`. A
#'   missing value stays missing; its neighbours see the gene's mean. Genes outside `mask_var` are NA.
#' * `var[key_added + "_position"]`: Each gene's place along the signal; -1 outside `mask_var`.
#' * `uns[key_added]`: `params`, and in `table` the `rmse` and the `distortion` (the squared error as a
#'   share of a profile's variance) at each level up to 5, or up to `level`.
#' @export
pf_wavelet_denoise <- function(x, ..., wavelet = "bior1.5", level = 2, gene_order = "name", layer = NULL,
                               mask_var = NULL, key_added = "wavelet", seed = NULL) {
  options <- given(environment(), "pf_wavelet_denoise", read_options())
  analyse("pp.wavelet_denoise", options)
}

#' Look for what silently ruins a signature study. Nothing is removed: that is the user's decision
#'
#' @description
#' Look for what silently ruins a signature study. Nothing is removed: that is the user's decision.
#'
#' The checks are: too few events for the number of genes; a small, distinct subgroup, and whether it drives
#' the survival signal; outlying samples; and one sample under two patients' names. They use the expression
#' values and the outcome, and no other clinical column.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param n_genes The size of the intended signature.
#' @param groupby The `$samples` column of class labels. Without it, the outcome is survival.
#' @param key_added Where in `uns` the result goes.
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @return A [pf_result], whose parts are those below.
#'
#' * `"table"`: The findings, gravest first ([pf_get_cohort_check()]): `check`, `level` ("warning", "note"
#'   or "ok"), `message`, and the `samples` concerned, joined by ", ".
#' * `"samples"`: Each sample's principal components `PC1`, `PC2`, …, and the check that names it, as
#'   `flag`.
#' * `"explained"`: Each component's share of the variance.
#' @examplesIf pf_available()
#' pf_cohort_check(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0))
#' @export
pf_cohort_check <- function(x, time = NULL, event = NULL, ..., clinical = NULL, n_genes = 10,
                            groupby = NULL, key_added = "cohort_check", time_key = NULL, event_key = NULL,
                            event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL,
                            patient = NULL, batch_key = NULL, layer = NULL, mask_var = NULL,
                            min_expression = NULL, protein_coding = NULL) {
  options <- given(environment(), "pf_cohort_check", read_options())
  analyse("tl.cohort_check", options)
}

#' Univariate and multivariable Cox models, by R's `survival`, with Efron's rule for ties
#'
#' @description
#' Univariate and multivariable Cox models, by R's `survival`, with Efron's rule for ties.
#'
#' The data options default to those of the stored signature.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param genes Genes, whose hazard ratios are per standard deviation of log expression. A name that is no
#'   gene may be a column of `$samples`, such as a risk score. By default, the signature's genes;
#'   `character()` for none.
#' @param covariates Columns of `$samples`. Numbers count per unit; each level of a category is compared
#'   with the commonest. A level of under 5 patients is merged with another, as its term's name shows.
#' @param strata A column of `$samples` whose groups each get a baseline hazard of their own.
#' @param apparent Whether these patients' outcomes chose or shaped a term, which makes the estimates too
#'   good. By default, TRUE if a term is a stored signature's gene, or its score under any name.
#' @param key_added Where the result goes in `uns`.
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @return A [pf_result], whose parts are those below.
#'
#' * `table`: A row for each `model` ("univariate" or "multivariable") and `term`: `coef`, `se`,
#'   `hazard_ratio` with its 95% interval from `low` to `high`, the Wald `pvalue`, the proportional-hazards
#'   tests of the term (`ph_pvalue`) and of the model (`ph_global`), `n`, `events`, the patients left out
#'   for a `missing` value, the term's `variable`, `apparent` and `flag`. A term that can't be estimated has
#'   a flag and no estimates.
#' * `flow`: The samples left out of every model, with the reason.
#' @examplesIf pf_available()
#' cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
#' \donttest{
#' pf_cox(cohort, Surv(time, event) ~ GENE00001 + age)
#' }
#' @export
pf_cox <- function(x, time = NULL, event = NULL, ..., clinical = NULL, genes = NULL, covariates = NULL,
                   strata = NULL, apparent = NULL, key_added = "cox", time_key = NULL, event_key = NULL,
                   event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL, patient = NULL,
                   batch_key = NULL, layer = NULL) {
  options <- given(environment(), "pf_cox", read_options())
  analyse("tl.cox", options)
}

#' Differentially expressed genes (DEGs), by edgeR: `filterByExpr`, TMM scaling, then the test
#'
#' @description
#' Differentially expressed genes (DEGs), by edgeR: `filterByExpr`, TMM scaling, then the test.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param ... Further options of [pf_read()], by name.
#' @param groupby,reference,group The column of `$samples` with the classes, the class to compare with, and,
#'   if there are more than two, the class to compare.
#' @param covariates Columns of `$samples` to adjust for. Samples that lack one are left out.
#' @param pair_key A column of `$samples`, such as "patient", to compare within. Samples with no partner are
#'   left out.
#' @param test The quasi-likelihood F-test, the likelihood-ratio test, or the exact test, which adjusts for
#'   nothing.
#' @param min_log2fc,alpha A DEG has an absolute log2 fold change above `min_log2fc` and an adjusted p-value
#'   below `alpha`.
#' @param key_added Where the result goes in `uns`.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @return A [pf_result], whose parts are those below.
#'
#' * `table`: Each tested gene, by p-value: `log2fc` (positive if higher in `group`), `log_cpm`, `pvalue`,
#'   `padj` (Benjamini–Hochberg) and `significant`.
#' * `flow`: The samples and genes left out, with the reason.
#' @examplesIf pf_available()
#' \donttest{
#' pf_deg(pf_simulate(n_tumors = 30, n_normals = 6, n_genes = 200, seed = 0))
#' }
#' @export
pf_deg <- function(x, ..., groupby = "tissue", reference = "normal", group = NULL, covariates = NULL,
                   pair_key = NULL, test = "qlf", min_log2fc = 1.0, alpha = 0.05, key_added = "deg",
                   patient = NULL, layer = NULL, mask_var = NULL) {
  options <- given(environment(), "pf_deg", read_options())
  analyse("tl.deg", options)
}

#' Differentially methylated probes (DMPs), by `champ.DMP` or by the same model in limma
#'
#' @description
#' Differentially methylated probes (DMPs), by `champ.DMP` or by the same model in limma.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param ... Further options of [pf_read()], by name.
#' @param groupby,reference,group The column of `$samples` with the classes, the class to compare with, and,
#'   if there are more than two, the class to compare.
#' @param annotation A table or file of each probe's genes and regions: an Illumina manifest, Xena's
#'   probeMap, or the columns `probe`, `gene` and `feature`. By default those columns of `$genes`, or else
#'   ChAMP's.
#' @param array Which of its annotations ChAMP uses. By default "EPIC" if there are too many probes for
#'   "450K".
#' @param engine By default ChAMP if it is installed and knows the probes, else limma.
#' @param min_delta_beta,alpha A DMP has an absolute difference above `min_delta_beta` and an adjusted
#'   p-value below `alpha`.
#' @param filter_probes Leave out non-CpG, X/Y, SNP-masked and multi-hit probes, as far as ChAMP or the
#'   annotation knows them. This is ChAMP's separate filtering step; `champ.DMP` itself tests every probe.
#' @param max_missing_sample,max_missing_probe Samples, then probes, with this share of missing values or
#'   more are left out. No gap is imputed.
#' @param key_added Where the result goes in `uns`.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @return A [pf_result], whose parts are those below.
#'
#' * `table`: Each tested probe, by p-value: `delta_beta` (`mean_group` minus `mean_reference`), `t`,
#'   `pvalue`, `padj` (Benjamini–Hochberg), `significant` and, if known, `gene` and `feature`.
#' * `flow`: The samples and probes left out, with the reason.
#' * `params`: The settings, with the `engine` that ran and its `version`.
#' @export
pf_dmp <- function(x, ..., groupby = "tissue", reference = "normal", group = NULL, annotation = NULL,
                   array = NULL, engine = NULL, min_delta_beta = 0.2, alpha = 0.05, filter_probes = FALSE,
                   max_missing_sample = 0.1, max_missing_probe = 0.2, key_added = "dmp", patient = NULL,
                   layer = NULL, mask_var = NULL) {
  options <- given(environment(), "pf_dmp", read_options())
  analyse("tl.dmp", options)
}

#' Which gene sets hold more of the chosen genes than chance would give: the hypergeometric test
#'
#' @description
#' Which gene sets hold more of the chosen genes than chance would give: the hypergeometric test.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param genes A list of genes, or the key of a stored result: a ranking (its top genes), "deg" or
#'   "key_genes".
#' @param ... Further options of [pf_read()], by name.
#' @param gene_sets One or more of "GO:BP", "GO:CC", "GO:MF", "KEGG" (downloaded once), "KEGG-2011"
#'   (offline, and that old), the path of a GMT file, and a mapping of names to genes. The last two need no
#'   R.
#' @param n_top How many of a ranking's genes to take. By default 1,000, or a third of a ranking of under
#'   3,000.
#' @param universe The genes that could have been chosen. By default those that the stored result tested or,
#'   for a list, all of `x`'s.
#' @param min_size,max_size Test the sets with this many genes within the universe.
#' @param annotated_only Count only the genes that are in some set of the collection, as clusterProfiler
#'   does.
#' @param kegg_url KEGG's REST service, or a mirror. By default `$PANCFS_KEGG_URL`, or else KEGG's own.
#' @param mask_var Keep the chosen genes and the universe to these: a logical vector, or such a column of
#'   `$genes`.
#' @param key_added Where the result goes in `uns`.
#' @return A [pf_result], whose parts are those below.
#'
#' * `table`: Each tested set, by `source` and p-value: `ID`, `Description`, `GeneRatio`, `BgRatio`,
#'   `FoldEnrichment`, `pvalue`, `p.adjust` (Benjamini–Hochberg within a source), `geneID` and `Count`.
#' * `genes`: The chosen genes.
#' @export
pf_enrich <- function(x, genes = NULL, ..., gene_sets = c("GO:BP", "GO:CC", "GO:MF"), n_top = NULL,
                      universe = NULL, min_size = 10, max_size = 500, annotated_only = FALSE,
                      kegg_url = NULL, mask_var = NULL, key_added = "enrich") {
  options <- given(environment(), "pf_enrich", read_options())
  analyse("tl.enrich", options)
}

#' Test a saved signature or a published formula in this cohort, with nothing refitted
#'
#' @description
#' Test a saved signature or a published formula in this cohort, with nothing refitted.
#'
#' A signature's genes are rescaled within the cohort; if the cohort is on its scale, it is also scored as
#' single patients would be, under the method `"frozen"`. A bare formula is split at its median here, and
#' needs half of its genes. Read the result with [pf_get_validation()].
#'
#' The options not listed here are those of [pf_validate()].
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param signature A result that holds a signature; its file; a numeric vector of weights, named by gene;
#'   or the name of a built-in formula, such as `"moffitt2015"`.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param covariates `$samples` columns to adjust the score for. By default those of the signature's own
#'   clinical models, which are then tested too. For other columns, clinical models are cross-validated in
#'   this cohort.
#' @param subgroups `$samples` columns, such as a treatment, in whose levels the score is tested. By
#'   default, the covariates.
#' @param programs Known biology, to test whether the score adds anything to it: `"moffitt2015"` and
#'   `"proliferation"` (the default), GMT files and `$samples` columns; or a named list of gene lists or of
#'   weights by gene.
#' @param horizons The times, in years, at which AUC and predicted chances are judged. By default three that
#'   suit the follow-up: 0.5, 1 and 2 in pancreatic cancer.
#' @param baselines,gene_lists Formulas to compare with: built-in names, and weights by gene or a
#'   `Signature` under any name.
#' @param n_random How many random signatures to compare with. Each has the formula's weights on genes drawn
#'   at random.
#' @param name What to call this cohort.
#' @param mix_endpoints Allow an external cohort whose endpoint is another one. Every output then names
#'   both.
#' @param independent_genes State that the given genes were chosen without these patients' outcomes, though
#'   they match the top of a stored result.
#' @param key_added The name to store the result under, for [pf_get()].
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result].
#' @examplesIf pf_available()
#' cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
#' tested <- pf_evaluate(cohort, c(GENE00001 = 0.5, GENE00002 = -0.3), Surv(time, event) ~ age, seed = 0)
#' pf_get_independence(tested)
#' @export
pf_evaluate <- function(x, signature, time = NULL, event = NULL, ..., clinical = NULL, covariates = NULL,
                        subgroups = NULL, programs = NULL, horizons = NULL, baselines = NULL,
                        gene_lists = NULL, n_random = 0, name = "this cohort", mix_endpoints = FALSE,
                        independent_genes = FALSE, key_added = "validation", time_key = NULL,
                        event_key = NULL, event_value = NULL, time_unit = NULL, endpoint = NULL,
                        tissue = NULL, patient = NULL, batch_key = NULL, layer = NULL, seed = NULL) {
  options <- given(environment(), "pf_evaluate", read_options())
  analyse("tl.evaluate", options)
}

#' Mark the differentially expressed genes (DEGs) that carry a differentially methylated probe (DMP)
#'
#' @description
#' Mark the differentially expressed genes (DEGs) that carry a differentially methylated probe (DMP).
#'
#' Pass `mask_var="key_gene"` to any method to keep to them.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param methylation Methylation, after [pf_dmp()]; its samples may be others. Without it, all DEGs are key
#'   genes.
#' @param ... Further options of [pf_read()], by name.
#' @param promoter_only Count a probe only for a gene in whose TSS1500, TSS200, 5'UTR or first exon it lies.
#' @param annotation The probes' genes and regions, in place of those that [pf_dmp()] had. See there.
#' @param deg_key,dmp_key The two results' `key_added`.
#' @param key_added Where the result goes in `uns`. Any other than the default also names the column of
#'   `$genes`.
#' @return A [pf_result], whose parts are those below.
#'
#' * `$genes$key_gene`: TRUE for each key gene.
#' * `uns[key_added]["table"]`: Each key gene's `log2fc` and `padj` and, with methylation, `n_dmps` and the
#'   `probe` with the largest `delta_beta`.
#' * `uns[key_added]["counts"]`: The `count` of genes or probes at each `step`.
#' @export
pf_key_genes <- function(x, methylation = NULL, ..., promoter_only = FALSE, annotation = NULL,
                         deg_key = "deg", dmp_key = "dmp", key_added = "key_genes") {
  options <- given(environment(), "pf_key_genes", read_options())
  analyse("tl.key_genes", options)
}

#' Find each gene's best Kaplan–Meier cut-off, with a p that allows for the search
#'
#' @description
#' Find each gene's best Kaplan–Meier cut-off, with a p that allows for the search.
#'
#' Every expression value is tried as the cut-off, and the one with the smallest log-rank p is kept. That p
#' is far too small: read `pvalue`. Above 500 patients, the exact test is run at a gene's 8 most promising
#' cut-offs. A gene with missing values is scanned on the patients who have it. Pooled cohorts are put on
#' one scale, and the test is stratified by them.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param genes The genes to check, in any usual spelling. By default, all.
#' @param min_group The fewest patients on each side of a cut-off.
#' @param n_random How many other genes, drawn at random, a gene list is compared with.
#' @param key_added Where in `uns` the result goes, and whether to write to a copy and return that.
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result], whose parts are those below.
#'
#' * `table`: By gene, best first: `pvalue` (corrected for the scan), `padj` (Benjamini–Hochberg across the
#'   table), `cutoff` (log2 scale; low is at or below it), `n_low`, `n_high`, `direction` (1 if the high
#'   group does worse, else -1), `pvalue_uncorrected` (log-rank, at the cut-off) and `pvalue_bonferroni`
#'   (that times the number of cut-offs).
#' * `rates`: For a gene list, the rows `"list"` and `"random"`: `n_genes`, and the share with p < 0.05,
#'   `uncorrected` and `corrected`. The shares are NA if there is no other gene.
#' * `absent`, `untestable`: The genes that are not in the data, and those with no cut-off that leaves
#'   `min_group` a side.
#' * `flow`, `params`: The samples and genes left out, and the settings.
#' @examplesIf pf_available()
#' pf_km_scan(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), genes = "GENE00001", n_random = 20)
#' @export
pf_km_scan <- function(x, time = NULL, event = NULL, ..., clinical = NULL, genes = NULL, min_group = 8,
                       n_random = 2000, key_added = "km_scan", time_key = NULL, event_key = NULL,
                       event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL, patient = NULL,
                       batch_key = NULL, layer = NULL, mask_var = NULL, min_expression = NULL,
                       protein_coding = NULL, seed = NULL) {
  options <- given(environment(), "pf_km_scan", read_options())
  analyse("tl.km_scan", options)
}

#' Write a ranking in scanpy's layout, for `sc.pl.rank_genes_groups*` and `sc.get`
#'
#' @description
#' Write a ranking in scanpy's layout, for `sc.pl.rank_genes_groups*` and `sc.get`.
#'
#' Nothing is ranked or tested again. Each group lists the genes that are higher in it first, best first;
#' the others follow with negated scores, best last. Genes that were filtered out score 0, in between. Of
#' three or more classes, a gene counts as higher in the one with its highest mean. The plots show the
#' patients that made the ranking, so the groups look further apart than they would in new patients.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param ... Further options of [pf_read()], by name.
#' @param key The ranking in `uns`.
#' @param horizon For survival, the day that separates the groups `"poor"` (an event by then) and `"good"`
#'   (followed past it). By default, the median time to an event. It changes no score and no p-value.
#' @param key_added Where in `uns` the result goes, and whether to write to a copy and return that.
#' @return A [pf_cohort].
#' @export
pf_rank_genes_groups <- function(x, ..., key = "ranking", horizon = NULL, key_added = "rank_genes_groups") {
  options <- given(environment(), "pf_rank_genes_groups", read_options())
  add_to_cohort("tl.rank_genes_groups", options)
}

#' Rank reference genes for qPCR or NanoString: steady, well expressed and unrelated to survival
#'
#' @description
#' Rank reference genes for qPCR or NanoString: steady, well expressed and unrelated to survival.
#'
#' A candidate is in the upper half of the genes by mean, is measured in every tumour, is in no stored
#' signature, and shows no link to survival (p > 0.2 for its correlation with the martingale residuals,
#' which are each patient's observed less expected events). The gene that varies least comes first.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param key_added The name under which the result is stored in `uns`.
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @return A [pf_result].
#' @examplesIf pf_available()
#' pf_reference_genes(pf_simulate(n_tumors = 80, n_genes = 300, seed = 0))
#' @export
pf_reference_genes <- function(x, time = NULL, event = NULL, ..., clinical = NULL,
                               key_added = "reference_genes", time_key = NULL, event_key = NULL,
                               event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL,
                               patient = NULL, batch_key = NULL, layer = NULL, mask_var = NULL,
                               min_expression = NULL, protein_coding = NULL) {
  options <- given(environment(), "pf_reference_genes", read_options())
  analyse("tl.reference_genes", options)
}

#' Score every sample with a signature. Scores of its own training patients are apparent, not held-out
#'
#' @description
#' Score every sample with a signature. Scores of its own training patients are apparent, not held-out.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param signature A result that holds a signature; its file; a numeric vector of weights, named by gene;
#'   or the name of a built-in formula, such as `"moffitt2015"`. By default, the one that `x` holds.
#' @param ... Further options of [pf_read()], by name.
#' @param rescale `"cohort"` for another platform: each gene is scaled by this cohort's own tumours.
#'   `"none"` states that the assay is that of training, though the mix of patients differs.
#' @param years The horizons of the survival probabilities.
#' @param layer Take the values from this layer. A stored signature uses the one that it was fitted on.
#' @param units,reference_genes As in [pf_read()]. The units must be stated if too few genes are given to
#'   verify them.
#' @param key_added The name of the new `$samples` column, and the start of the other columns' names.
#' @return A [pf_result].
#' @examplesIf pf_available()
#' fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
#' pf_score(pf_simulate(n_tumors = 20, n_genes = 100, seed = 1), fit, years = 2)
#' @export
pf_score <- function(x, signature = NULL, ..., rescale = NULL, years = c(1, 3, 5), layer = NULL,
                     units = NULL, reference_genes = NULL, key_added = "risk") {
  options <- given(environment(), "pf_score", read_options())
  analyse("tl.score", options)
}

#' Rank the genes by how much they say about survival, or about class labels
#'
#' @description
#' Rank the genes by how much they say about survival, or about class labels.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name. The method's own settings, which [pf_methods] lists.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param method `gated`, `selection_layer`, `wavelet_cnn`, `swt_cnn`, `lasso` or `univariate`.
#' @param groupby,reference An `$samples` column of class labels, and the class that directions are relative
#'   to. Without them the outcome is survival.
#' @param n_genes How many genes count as chosen, for the columns `in_signature` and `frequency`; 10 by
#'   default.
#' @param prior Outside evidence, by name. Each source is a cohort with survival, z statistics by gene (a
#'   named vector, a table or its file, positive for worse survival) or a TCGA project's name.
#' @param adjust_for `$samples` columns, such as stage and age. Genes are chosen for what they add to these.
#' @param n_permutations Give each gene a `qvalue` from this many refits on shuffled outcomes. 100 is
#'   usually enough.
#' @param n_resamples Give each gene the `frequency` with which it is chosen in this many refits on 80% of
#'   the patients.
#' @param n_jobs,checkpoint Where the work runs, and where finished tasks are kept: see `pancfs.workers`.
#' @param key_added The name under which the result is stored in `uns`.
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result], whose parts are those below.
#'
#' * `table`: The genes that passed the filter, best first, as [pf_get_ranking()] gives them: `score`,
#'   `direction` (1: higher with worse survival, or in the second class), `rank`, `in_signature` and the
#'   method's own columns.
#' * `flow`, `classes`, `params`: What was left out and why, the classes in order, and the settings.
#' @examplesIf pf_available()
#' pf_select(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), seed = 0)
#' @export
pf_select <- function(x, time = NULL, event = NULL, ..., clinical = NULL, method = "gated", groupby = NULL,
                      reference = NULL, n_genes = NULL, prior = NULL, adjust_for = NULL, n_permutations = 0,
                      n_resamples = 0, n_jobs = NULL, checkpoint = NULL, key_added = "ranking",
                      time_key = NULL, event_key = NULL, event_value = NULL, time_unit = NULL,
                      endpoint = NULL, tissue = NULL, patient = NULL, batch_key = NULL, layer = NULL,
                      mask_var = NULL, min_expression = NULL, protein_coding = NULL, seed = NULL) {
  options <- given(environment(), "pf_select", read_options(), method_settings)
  analyse("tl.select", options)
}

#' Fit a short prognostic signature, and store its recipe for `pf_validate()`
#'
#' @description
#' Fit a short prognostic signature, and store its recipe for [pf_validate()].
#'
#' The options not listed here are those of [pf_select()].
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name. The method's own settings, which [pf_methods] lists.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param method `gated`, `selection_layer`, `wavelet_cnn`, `swt_cnn`, `lasso` or `univariate`.
#' @param n_genes The most genes, or `"auto"` to choose between 1 and 30 by inner cross-validation. The
#'   default is 10, except that `lasso` and `gene_list` keep all of theirs.
#' @param prior Outside evidence, by name. Each source is a cohort with survival, z statistics by gene (a
#'   named vector, a table or its file, positive for worse survival) or a TCGA project's name.
#' @param adjust_for `$samples` columns, such as stage and age. Genes are chosen for what they add to these.
#' @param covariates `$samples` columns for a genes + clinical model, which is saved with the signature. By
#'   default, those of `adjust_for`.
#' @param measurable_in Other cohorts, or lists of gene names. The signature keeps to genes that all of them
#'   measure.
#' @param n_permutations How many times to validate the whole recipe on shuffled outcomes, for a permutation
#'   p.
#' @param n_resamples Give each gene the `frequency` with which it is chosen in this many refits on 80% of
#'   the patients.
#' @param n_jobs The number of processes. It does not change the result.
#' @param checkpoint A folder in which to keep finished work, and from which to resume.
#' @param key_added The name to store the result under, for [pf_get()].
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result], whose parts are those below.
#'
#' * `uns[key_added]`: The signature as `json` (see [pf_get_signature()]), the `stand_ins` of its genes, the
#'   `flow` of samples and genes, and the recipe: `params` and the `candidates` that it was kept to.
#' * `uns["ranking"]`: The ranking, as [pf_select()] writes it. Under another `key_added` it is
#'   `f"{key_added}_ranking"`.
#' @examplesIf pf_available()
#' cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
#' fit <- pf_signature(cohort, Surv(time, event) ~ age, n_genes = 5, seed = 0)
#' coef(fit)
#' @export
pf_signature <- function(x, time = NULL, event = NULL, ..., clinical = NULL, method = "gated",
                         n_genes = NULL, prior = NULL, adjust_for = NULL, covariates = NULL,
                         measurable_in = NULL, n_permutations = 0, n_resamples = 0, n_jobs = NULL,
                         checkpoint = NULL, key_added = "signature", time_key = NULL, event_key = NULL,
                         event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL,
                         patient = NULL, batch_key = NULL, layer = NULL, mask_var = NULL,
                         min_expression = NULL, protein_coding = NULL, seed = NULL) {
  options <- given(environment(), "pf_signature", read_options(), method_settings)
  analyse("tl.signature", options)
}

#' Compare the patients of two or more groups, as a paper's first table does
#'
#' @description
#' Compare the patients of two or more groups, as a paper's first table does.
#'
#' Each patient counts once in a group, by their primary tumour sample. Numbers get Mann–Whitney's test
#' (Kruskal–Wallis's for three or more groups). Text, categories and 0/1 flags get Fisher's exact test. The
#' p-values are not adjusted for the number of variables.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param ... Further options of [pf_read()], by name.
#' @param groupby The `$samples` column that forms the groups. Samples with no group are left out.
#' @param columns The `$samples` columns to describe. By default, every one that varies, except identifiers,
#'   follow-up, dates, and text with over 12 levels.
#' @param key_added Where in `uns` the result goes, and whether to write to a copy and return that.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param layer Take the values from this layer instead of `X`.
#' @return A [pf_result].
#' @examplesIf pf_available()
#' pf_table_one(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), groupby = "stage", columns = "age")
#' @export
pf_table_one <- function(x, ..., groupby, columns = NULL, key_added = "table_one", tissue = NULL,
                         patient = NULL, layer = NULL) {
  options <- given(environment(), "pf_table_one", read_options())
  analyse("tl.table_one", options)
}

#' Refit the whole recipe in each fold, and measure it on the patients that the fold left out
#'
#' @description
#' Refit the whole recipe in each fold, and measure it on the patients that the fold left out.
#'
#' The recipe and its data are those that [pf_signature()] stored under `key`, or else the defaults.
#' `method`, `n_genes`, `groupby`, a setting or a data option changes that one thing, as in [pf_select()].
#' Another `method` starts from its own default settings.
#'
#' The options not listed here are those of [pf_signature()].
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name. The method's own settings, which [pf_methods] lists.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param baselines Comparators on the same folds: methods, the published lists `"mori2021"` and
#'   `"tang2021"`, or the formulas `"moffitt2015"` and `"proliferation"`. The default is LASSO where R has
#'   glmnet; a baseline that is named must be able to run.
#' @param gene_lists Further comparators by name: genes, which are refitted by ridge Cox in each fold; or
#'   weights by gene or a `Signature`, which are not. One with under half of its genes measured is skipped.
#' @param covariates `$samples` columns for a `clinical` model, and for one `combined` with the signature.
#'   By default, those of the stored signature or of `adjust_for`.
#' @param subgroups `$samples` columns, such as a treatment, in whose levels the score is tested. By
#'   default, the covariates.
#' @param programs Known biology, to test whether the score adds anything to it: `"moffitt2015"` and
#'   `"proliferation"` (the default), GMT files and `$samples` columns; or a named list of gene lists or of
#'   weights by gene.
#' @param horizons The times, in years, at which AUC and predicted chances are judged. By default three that
#'   suit the follow-up: 0.5, 1 and 2 in pancreatic cancer.
#' @param external Other cohorts by name. Each is scaled within itself and scored by the finished models.
#'   One on the signature's scale is also scored as single patients would be, under the method `"frozen"`.
#' @param cv `"cohorts"`, or a list of folds, each `list(train, test)` of sample names. By default, 5 folds.
#' @param n_repeats How often the default folds are drawn: 10 times for a fast method, and else twice. Slow
#'   comparators, calibration, clinical models and chance comparisons use the first two repeats.
#' @param n_random How many random signatures of the same size to refit on the same folds, and to test
#'   externally.
#' @param n_permutations How many times to validate the whole recipe on shuffled outcomes, for a permutation
#'   p.
#' @param calibration Also fit survival probabilities inside each fold, which takes five more fits in each,
#'   and give their calibration slope and Brier score. On by default for `gated`, and always with
#'   `covariates`.
#' @param shortcuts Let a costly method run fewer trials or repeats in each fold than its default, unless
#'   their number was given. `params["fold_settings"]` records what ran.
#' @param mix_endpoints Allow an external cohort whose endpoint is another one. Every output then names
#'   both.
#' @param independent_genes State that the given genes were chosen without these patients' outcomes, though
#'   they match the top of a stored result.
#' @param key The `key_added` of [pf_signature()], whose recipe is tested.
#' @param method `gated`, `selection_layer`, `wavelet_cnn`, `swt_cnn`, `lasso` or `univariate`.
#' @param n_genes The most genes, or `"auto"` to choose between 1 and 30 by inner cross-validation. The
#'   default is 10, except that `lasso` and `gene_list` keep all of theirs.
#' @param prior Outside evidence, by name. Each source is a cohort with survival, z statistics by gene (a
#'   named vector, a table or its file, positive for worse survival) or a TCGA project's name.
#' @param adjust_for `$samples` columns, such as stage and age. Genes are chosen for what they add to these.
#' @param groupby,reference An `$samples` column of class labels, and the class that directions are relative
#'   to. Without them the outcome is survival.
#' @param n_jobs The number of processes. It does not change the result.
#' @param checkpoint A folder in which to keep finished work, and from which to resume.
#' @param key_added The name to store the result under, for [pf_get()].
#' @param time_key The `$samples` column of the follow-up time. By default `time`, or else that of overall
#'   survival.
#' @param event_key The `$samples` column of the event. By default, the one that goes with the time.
#' @param event_value The value, or values, of that column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The `$samples` column that tells tumours from other samples; `"column=label"` to say which
#'   label is the tumour; or `"all"` if every sample is one.
#' @param patient The `$samples` column of the patients' IDs. By default `patient`, or a usual name for it.
#'   `"each"` says that no two samples are of one patient.
#' @param batch_key An `$samples` column of cohorts or batches, each with its own scaling and baseline
#'   hazard. [pf_combine()] sets it.
#' @param layer Take the values from this layer instead of `X`.
#' @param mask_var Keep to these genes: a logical vector, or the name of such a column of `$genes`.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result], whose parts are those below.
#'
#' * `table`, `differences`: Every estimate with its 95% interval, and the paired differences from the
#'   comparators: see [pf_get_validation()] and [pf_get_differences()].
#' * `independence`, `subgroups`, `programs`, `groups`: By cohort: see [pf_get_independence()],
#'   [pf_get_subgroups()], [pf_get_programs()] and [pf_get_risk_groups()].
#' * `scores`: Each model's prediction for each patient, by cohort, repeat and fold.
#' * `chosen`, `genes`: The genes of each fold's model, and of each model fitted on all patients.
#' * `sizes`, `nulls`: The held-out C by signature size (`gated` only), and the `draws` and `pvalue` of each
#'   null.
#' * `batches`: Each batch or centre that explains both the score and survival, with the held-out C inside
#'   its levels.
#' * `coverage`: How many of each gene list's genes were `measured`.
#' * `skipped`, `flow`, `params`: The comparisons that could not run and why, the samples left out, and the
#'   settings.
#' @examplesIf pf_available()
#' fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
#' summary(pf_validate(fit, baselines = "univariate", n_repeats = 2, seed = 0))
#' @export
pf_validate <- function(x, time = NULL, event = NULL, ..., clinical = NULL, baselines = NULL,
                        gene_lists = NULL, covariates = NULL, subgroups = NULL, programs = NULL,
                        horizons = NULL, external = NULL, cv = NULL, n_repeats = NULL, n_random = 0,
                        n_permutations = 0, calibration = NULL, shortcuts = TRUE, mix_endpoints = FALSE,
                        independent_genes = FALSE, key = "signature", method = NULL, n_genes = NULL,
                        prior = NULL, adjust_for = NULL, groupby = NULL, reference = NULL, n_jobs = NULL,
                        checkpoint = NULL, key_added = "validation", time_key = NULL, event_key = NULL,
                        event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL,
                        patient = NULL, batch_key = NULL, layer = NULL, mask_var = NULL,
                        min_expression = NULL, protein_coding = NULL, seed = NULL) {
  options <- given(environment(), "pf_validate", read_options(), method_settings)
  analyse("tl.validate", options)
}

#' Simulated read counts and follow-up, with planted prognostic genes
#'
#' @description
#' Simulated read counts and follow-up, with planted prognostic genes.
#'
#' Counts are negative binomial, in correlated modules, with uneven library sizes. A quarter of the genes
#' differ between tumours and normals. The planted genes are among those, and follow one hidden risk factor,
#' so that each has a hazard ratio near 1.8 (or 1/1.8) per SD on its own. Age and stage matter too. Median
#' survival is about 20 months, and about 45% of the patients are censored.
#'
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_tumors,n_normals One tumour a patient; the first patients also give a normal sample.
#' @param n_genes,n_planted All genes, and those of them that are prognostic.
#' @param disease The seed for the genes: their levels, modules and effects, and which are planted.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_cohort].
#' @examplesIf pf_available()
#' pf_simulate(n_tumors = 60, n_genes = 100, seed = 1)
#' @export
pf_simulate <- function(..., n_tumors = 178, n_normals = 4, n_genes = 3000, n_planted = 20, disease = 0,
                        seed = NULL) {
  options <- given(environment(), "pf_simulate")
  call_directly("datasets.simulate", options)
}

#' Simulated methylation betas for the samples of `pf_simulate()`
#'
#' @description
#' Simulated methylation betas for the samples of [pf_simulate()].
#'
#' Each planted gene has a differentially methylated probe (DMP) in its promoter, which runs against its
#' expression. Every other gene with `$genes$true_dmp` has a DMP too, as far as half of the probes reach.
#'
#' @param cohort A cohort from [pf_simulate()].
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_probes How many probes to simulate. The 450K array has about 485,000.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_cohort].
#' @examplesIf pf_available()
#' pf_simulate_methylation(pf_simulate(n_tumors = 30, n_genes = 100), n_probes = 300)
#' @export
pf_simulate_methylation <- function(cohort, ..., n_probes = 10000, seed = NULL) {
  options <- given(environment(), "pf_simulate_methylation")
  call_directly("datasets.simulate_methylation", options)
}

#' A TCGA project's read counts and overall survival, downloaded once from UCSC Xena's GDC hub
#'
#' @description
#' A TCGA project's read counts and overall survival, downloaded once from UCSC Xena's GDC hub.
#'
#' @param project Such as "PAAD" or "TCGA-LUAD".
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param methylation Also fetch the 450K betas, and return the pair `(counts, betas)`.
#' @param all_histologies For PAAD, keep the 28 tumours that TCGA's pathology review rejected. The
#'   neuroendocrine ones live far longer, and make thousands of genes look prognostic.
#' @param hub The address that the files are under. By default `$PANCFS_XENA_HUB`, or else Xena's.
#' @param cache The folder for the downloads. By default `$PANCFS_CACHE`, or else the user's cache folder.
#' @return A [pf_cohort].
#' @export
pf_tcga <- function(project, ..., methylation = FALSE, all_histologies = FALSE, hub = NULL, cache = NULL) {
  options <- given(environment(), "pf_tcga")
  call_directly("datasets.tcga", options)
}

#' The 56 bases of `wavelet="scan"`: held-out C with its 95% interval, apparent AUCs and gene counts
#'
#' @description
#' The 56 bases of `wavelet="scan"`: held-out C with its 95% interval, apparent AUCs and gene counts.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key Where the ranking is stored.
#' @param figsize,save The figure's size in inches, and a file to write it to.
#' @return The image, invisibly.
#' @export
pf_plot_basis_comparison <- function(x, ..., key = "ranking", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_basis_comparison")
  draw("pl.basis_comparison", options)
}

#' The observed against the predicted chance of the event, with a panel for each horizon
#'
#' @description
#' The observed against the predicted chance of the event, with a panel for each horizon.
#'
#' Each point is about 30 patients (a tenth, in a large cohort) with similar predictions, and their
#' Kaplan–Meier estimate with its 95% interval. Held-out predictions are those of the first repeat. With
#' covariates, the clinical model and the one of genes and clinical data are drawn too.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param cohort `"held-out"`, or an external or left-out cohort's name.
#' @param years Draw this one of the validation's horizons alone.
#' @param key The result's `key_added`.
#' @param figsize,save The figure's size in inches, and a file to write it to.
#' @return The image, invisibly.
#' @export
pf_plot_calibration <- function(x, ..., cohort = NULL, years = NULL, key = "validation", figsize = NULL,
                                save = NULL) {
  options <- given(environment(), "pf_plot_calibration")
  draw("pl.calibration", options)
}

#' The samples on two principal components, with those that `pf_cohort_check()` names marked
#'
#' @description
#' The samples on two principal components, with those that [pf_cohort_check()] names marked.
#'
#' The components are the two on which the marked samples stand out most, or else the first two.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on, or the size of a new figure; and a file to save it to.
#' @return The image, invisibly.
#' @export
pf_plot_cohort_check <- function(x, ..., key = "cohort_check", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_cohort_check")
  draw("pl.cohort_check", options)
}

#' A forest plot of the hazard ratios of `pf_cox()`
#'
#' @description
#' A forest plot of the hazard ratios of [pf_cox()].
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param model The model of all terms together, or each variable's own.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_cox <- function(x, ..., model = "multivariable", key = "cox", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_cox")
  draw("pl.cox", options)
}

#' The net benefit of acting on patients whose predicted chance reaches a threshold, for each horizon
#'
#' @description
#' The net benefit of acting on patients whose predicted chance reaches a threshold, for each horizon.
#'
#' The model helps where its curve is above both acting on all and acting on none. Repeats are averaged. The
#' models are those of [pf_plot_calibration()].
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param cohort,years,key,figsize,save As in [pf_plot_calibration()].
#' @return The image, invisibly.
#' @export
pf_plot_decision_curve <- function(x, ..., cohort = NULL, years = NULL, key = "validation", figsize = NULL,
                                   save = NULL) {
  options <- given(environment(), "pf_plot_decision_curve")
  draw("pl.decision_curve", options)
}

#' A dot for each of the most enriched gene sets of `pf_enrich()`, grouped by collection
#'
#' @description
#' A dot for each of the most enriched gene sets of [pf_enrich()], grouped by collection.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param source Draw this collection alone, such as "GO:BP".
#' @param n_terms The sets drawn of each collection. By default 15, or 6 if there are several collections.
#' @param alpha A set whose adjusted p-value is not below this is drawn hollow.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_enrich <- function(x, ..., source = NULL, n_terms = NULL, alpha = 0.05, key = "enrich",
                           figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_enrich")
  draw("pl.enrich", options)
}

#' The hazard ratio between the risk groups in each cohort, and the cohorts' random-effects mean
#'
#' @description
#' The hazard ratio between the risk groups in each cohort, and the cohorts' random-effects mean.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param method A comparator, in place of the recipe under test.
#' @param key,figsize,save As in [pf_plot_validation()].
#' @return The image, invisibly.
#' @export
pf_plot_forest <- function(x, ..., method = NULL, key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_forest")
  draw("pl.forest", options)
}

#' The signature's genes as z-scores, in patients ordered by risk, under each patient's outcome
#'
#' @description
#' The signature's genes as z-scores, in patients ordered by risk, under each patient's outcome.
#'
#' After [pf_validate()] the order is that of the mean held-out score, and the genes are the final model's,
#' which these patients chose. Genes that rise with the risk are on top.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_genes The most genes to draw, in the signature's order.
#' @param key The result's `key_added`.
#' @param figsize,save The figure's size in inches, and a file to write it to.
#' @return The image, invisibly.
#' @export
pf_plot_heatmap <- function(x, ..., n_genes = 50, key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_heatmap")
  draw("pl.heatmap", options)
}

#' The survival of the two risk groups, with numbers at risk and the validation's hazard ratio
#'
#' @description
#' The survival of the two risk groups, with numbers at risk and the validation's hazard ratio.
#'
#' An external cohort also gets its log-rank p and median survivals. The axis ends where too few remain.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param cohort `"held-out"` groups each patient by the model that left them out, in the first repeat; its
#'   hazard ratio is that of all repeats. Else an external or left-out cohort's name, or `"apparent"`.
#' @param method A comparator, in place of the recipe under test.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_kaplan_meier <- function(x, ..., cohort = NULL, method = NULL, key = "validation", figsize = NULL,
                                 save = NULL) {
  options <- given(environment(), "pf_plot_kaplan_meier")
  draw("pl.kaplan_meier", options)
}

#' Apparent curves of the training patients, split at the median of the risk score and of each gene
#'
#' @description
#' Apparent curves of the training patients, split at the median of the risk score and of each gene.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_genes The most genes to draw, in the signature's order.
#' @param columns,at_risk Panels in a row, and whether each has its numbers at risk. Without them the panels
#'   are smaller.
#' @param key,figsize,save As in [pf_plot_kaplan_meier()].
#' @return The image, invisibly.
#' @export
pf_plot_km_genes <- function(x, ..., n_genes = 11, columns = 3, at_risk = TRUE, key = "signature",
                             figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_km_genes")
  draw("pl.km_genes", options)
}

#' One Kaplan–Meier panel for each gene, split at its best cut-off and titled with the corrected p
#'
#' @description
#' One Kaplan–Meier panel for each gene, split at its best cut-off and titled with the corrected p.
#'
#' The cut-off was chosen on these patients, so the gap between the curves is apparent.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param genes The scanned genes to draw. By default, the `n_genes` with the smallest p.
#' @param n_genes How many genes to draw, if `genes` is not given.
#' @param columns Panels in a row.
#' @param key The `key_added` of [pf_km_scan()].
#' @param figsize,save The size in inches, and a file to write the figure to.
#' @return The image, invisibly.
#' @export
pf_plot_km_scan <- function(x, ..., genes = NULL, n_genes = 12, columns = 3, key = "km_scan",
                            figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_km_scan")
  draw("pl.km_scan", options)
}

#' The genes + clinical model as a nomogram or, without covariates, the signature gene by gene
#'
#' @description
#' The genes + clinical model as a nomogram or, without covariates, the signature gene by gene.
#'
#' Read each value's points off the top ruler, add them up, and read the survival below the total. The gene
#' score is the `risk` of `Signature.score`. A nomogram is for research, and is not a clinical test.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param years The horizons. Those past the longest follow-up, or before the first event, are left out.
#' @param key,figsize,save As in [pf_plot_ranking()].
#' @return The image, invisibly.
#' @export
pf_plot_nomogram <- function(x, ..., years = c(1, 3, 5), key = "signature", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_nomogram")
  draw("pl.nomogram", options)
}

#' How the signature compares with chance: with random genes, and with fits to shuffled outcomes
#'
#' @description
#' How the signature compares with chance: with random genes, and with fits to shuffled outcomes.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key,figsize,save As in [pf_plot_validation()].
#' @return The image, invisibly.
#' @export
pf_plot_nulls <- function(x, ..., key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_nulls")
  draw("pl.nulls", options)
}

#' A Venn diagram, not to scale, of the DEGs and the tested genes with a DMP, from `pf_key_genes()`
#'
#' @description
#' A Venn diagram, not to scale, of the DEGs and the tested genes with a DMP, from [pf_key_genes()].
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_overlap <- function(x, ..., key = "key_genes", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_overlap")
  draw("pl.overlap", options)
}

#' The score's hazard ratio in each cohort, alone and adjusted for each program, with their correlation
#'
#' @description
#' The score's hazard ratio in each cohort, alone and adjusted for each program, with their correlation.
#'
#' A program is known biology, such as proliferation. One with under half of its genes measured is left out.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key,figsize,save As in [pf_plot_score_cox()].
#' @return The image, invisibly.
#' @export
pf_plot_programs <- function(x, ..., key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_programs")
  draw("pl.programs", options)
}

#' The best genes' scores, coloured by direction, with their q-values where the ranking has them
#'
#' @description
#' The best genes' scores, coloured by direction, with their q-values where the ranking has them.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_genes How many genes to draw.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_ranking <- function(x, ..., n_genes = 20, key = "ranking", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_ranking")
  draw("pl.ranking", options)
}

#' Every method's ROC curve, with a panel for each horizon that has an AUC, or one for class labels
#'
#' @description
#' Every method's ROC curve, with a panel for each horizon that has an AUC, or one for class labels.
#'
#' Held-out curves are averaged over repeats (for class labels, over folds and classes), so each encloses
#' the AUC in its legend. Left-out cohorts count equally in the curve, but by their precision in that AUC.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param cohort `"held-out"`, an external or left-out cohort's name, or `"apparent"`.
#' @param years Draw this one of the validation's horizons alone.
#' @param key The result's `key_added`.
#' @param figsize,save The figure's size in inches, and a file to write it to.
#' @return The image, invisibly.
#' @export
pf_plot_roc <- function(x, ..., cohort = NULL, years = NULL, key = "validation", figsize = NULL,
                        save = NULL) {
  options <- given(environment(), "pf_plot_roc")
  draw("pl.roc", options)
}

#' A forest plot of the Cox model of the score together with the covariates that a cohort has
#'
#' @description
#' A forest plot of the Cox model of the score together with the covariates that a cohort has.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param cohort `"held-out"`, or an external cohort's name.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_score_cox <- function(x, ..., cohort = NULL, key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_score_cox")
  draw("pl.score_cox", options)
}

#' In how many folds each gene was chosen. The final model's genes come in first, also if never chosen
#'
#' @description
#' In how many folds each gene was chosen. The final model's genes come in first, also if never chosen.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_genes How many genes to draw.
#' @param method A comparator, in place of the recipe under test.
#' @param key,figsize,save As in [pf_plot_ranking()].
#' @return The image, invisibly.
#' @export
pf_plot_selection_frequency <- function(x, ..., n_genes = 20, method = NULL, key = "validation",
                                        figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_selection_frequency")
  draw("pl.selection_frequency", options)
}

#' The signature's coefficients per standard deviation of expression, so that genes can be compared
#'
#' @description
#' The signature's coefficients per standard deviation of expression, so that genes can be compared.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key,figsize,save As in [pf_plot_ranking()].
#' @return The image, invisibly.
#' @export
pf_plot_signature <- function(x, ..., key = "signature", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_signature")
  draw("pl.signature", options)
}

#' The held-out C (or AUC) against the number of genes, with its 95% band
#'
#' @description
#' The held-out C (or AUC) against the number of genes, with its 95% band.
#'
#' Picking the size from this curve makes its estimate too good: `n_genes="auto"` chooses inside each fold.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key,figsize,save As in [pf_plot_validation()].
#' @return The image, invisibly.
#' @export
pf_plot_size_curve <- function(x, ..., key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_size_curve")
  draw("pl.size_curve", options)
}

#' A forest plot of the score's hazard ratio in each subgroup, with each column's interaction p
#'
#' @description
#' A forest plot of the score's hazard ratio in each subgroup, with each column's interaction p.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param cohort,key,figsize,save As in [pf_plot_score_cox()].
#' @return The image, invisibly.
#' @export
pf_plot_subgroups <- function(x, ..., cohort = NULL, key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_subgroups")
  draw("pl.subgroups", options)
}

#' How often the best genes of `method="selection_layer"` were in the top N, with a panel for each N
#'
#' @description
#' How often the best genes of `method="selection_layer"` were in the top N, with a panel for each N.
#'
#' Whiskers are 95% Monte-Carlo intervals: they cover other seeds, not other patients.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_genes The bars in each panel.
#' @param key The ranking's `key_added`.
#' @param figsize,save The size of the figure, and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_top_counts <- function(x, ..., n_genes = 25, key = "ranking", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_top_counts")
  draw("pl.top_counts", options)
}

#' Each method's held-out estimate with its 95% interval, above its external and its apparent ones
#'
#' @description
#' Each method's held-out estimate with its 95% interval, above its external and its apparent ones.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param metric A C or an AUC of [pf_get_validation()], such as `"auc_3y"`. By default C, or the classes'
#'   AUC.
#' @param key The result's `key_added`.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_validation <- function(x, ..., metric = NULL, key = "validation", figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_validation")
  draw("pl.validation", options)
}

#' Each gene's or probe's difference against its adjusted p-value, from `pf_deg()` or `pf_dmp()`
#'
#' @description
#' Each gene's or probe's difference against its adjusted p-value, from [pf_deg()] or [pf_dmp()].
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param key The result's `key_added`. By default "deg", or else "dmp".
#' @param n_labels Name up to this many of the strongest findings, where there is room.
#' @param figsize,save The axes to draw on; else the size of a new figure; and a file to save to.
#' @return The image, invisibly.
#' @export
pf_plot_volcano <- function(x, ..., key = NULL, n_labels = 10, figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_volcano")
  draw("pl.volcano", options)
}

#' One profile with its approximation, what each level removes, and the cohort's distortion by level
#'
#' @description
#' One profile with its approximation, what each level removes, and the cohort's distortion by level.
#'
#' @param x A result, or a cohort that holds one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param sample The sample to draw; by default the first.
#' @param n_genes How many genes are drawn, from the start of the signal.
#' @param key The `key_added` of [pf_wavelet_denoise()].
#' @param figsize,save The figure's size in inches, and a file to write it to.
#' @return The image, invisibly.
#' @export
pf_plot_wavelet_decomposition <- function(x, ..., sample = NULL, n_genes = 200, key = "wavelet",
                                          figsize = NULL, save = NULL) {
  options <- given(environment(), "pf_plot_wavelet_decomposition")
  draw("pl.wavelet_decomposition", options)
}

#' The findings of `pf_cohort_check()`
#'
#' @description
#' The findings of [pf_cohort_check()].
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_cohort_check <- function(x, key = "cohort_check", ...) {
  options <- given(environment(), "pf_get_cohort_check")
  fetch("get.cohort_check", options)
}

#' The Cox models of `pf_cox()`
#'
#' @description
#' The Cox models of [pf_cox()].
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_cox <- function(x, key = "cox", ...) {
  options <- given(environment(), "pf_get_cox")
  fetch("get.cox", options)
}

#' Every gene tested by `pf_deg()`, with `log2fc`, `pvalue`, `padj` and `significant`
#'
#' @description
#' Every gene tested by [pf_deg()], with `log2fc`, `pvalue`, `padj` and `significant`.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_deg <- function(x, key = "deg", ...) {
  options <- given(environment(), "pf_get_deg")
  fetch("get.deg", options)
}

#' The difference in C between each `method` and its comparator (`rival`), on the same patients
#'
#' @description
#' The difference in C between each `method` and its comparator (`rival`), on the same patients.
#'
#' Above 0, the method is better.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_differences <- function(x, key = "validation", ...) {
  options <- given(environment(), "pf_get_differences")
  fetch("get.differences", options)
}

#' Every probe tested by `pf_dmp()`, with `delta_beta`, `pvalue`, `padj` and `significant`
#'
#' @description
#' Every probe tested by [pf_dmp()], with `delta_beta`, `pvalue`, `padj` and `significant`.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_dmp <- function(x, key = "dmp", ...) {
  options <- given(environment(), "pf_get_dmp")
  fetch("get.dmp", options)
}

#' The gene sets tested by `pf_enrich()`
#'
#' @description
#' The gene sets tested by [pf_enrich()].
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_enrich <- function(x, key = "enrich", ...) {
  options <- given(environment(), "pf_get_enrich")
  fetch("get.enrich", options)
}

#' Univariate and multivariable Cox models of the score and the covariates, in each tested `cohort`
#'
#' @description
#' Univariate and multivariable Cox models of the score and the covariates, in each tested `cohort`.
#'
#' The score's `hazard_ratio` is per standard deviation. `ph_pvalue` tests that a ratio stays the same over
#' time. The multivariable score's row names the covariates that the cohort has (`adjusted_for`), and gives
#' the likelihood-ratio test of adding the score to them (`lr_statistic`, `lr_pvalue`).
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_independence <- function(x, key = "validation", ...) {
  options <- given(environment(), "pf_get_independence")
  fetch("get.independence", options)
}

#' The differentially expressed genes that carry a DMP, from `pf_key_genes()`
#'
#' @description
#' The differentially expressed genes that carry a DMP, from [pf_key_genes()].
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_key_genes <- function(x, key = "key_genes", ...) {
  options <- given(environment(), "pf_get_key_genes")
  fetch("get.key_genes", options)
}

#' Each gene's best cut-off and corrected p, from `pf_km_scan()`
#'
#' @description
#' Each gene's best cut-off and corrected p, from [pf_km_scan()].
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_km_scan <- function(x, key = "km_scan", ...) {
  options <- given(environment(), "pf_get_km_scan")
  fetch("get.km_scan", options)
}

#' Whether the score adds to known biology, such as proliferation
#'
#' @description
#' Whether the score adds to known biology, such as proliferation.
#'
#' It gives the score's `correlation` with each `program`, and its hazard ratio per standard deviation when
#' adjusted for that program.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_programs <- function(x, key = "validation", ...) {
  options <- given(environment(), "pf_get_programs")
  fetch("get.programs", options)
}

#' The genes of `pf_select()` or `pf_signature()`, best first
#'
#' @description
#' The genes of [pf_select()] or [pf_signature()], best first.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_ranking <- function(x, key = "ranking", ...) {
  options <- given(environment(), "pf_get_ranking")
  fetch("get.ranking", options)
}

#' The candidates of `pf_reference_genes()`, the steadiest first
#'
#' @description
#' The candidates of [pf_reference_genes()], the steadiest first.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_reference_genes <- function(x, key = "reference_genes", ...) {
  options <- given(environment(), "pf_get_reference_genes")
  fetch("get.reference_genes", options)
}

#' Each tested cohort's risk groups: median survival and follow-up in days, and an external log-rank p
#'
#' @description
#' Each tested cohort's risk groups: median survival and follow-up in days, and an external log-rank p.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_risk_groups <- function(x, key = "validation", ...) {
  options <- given(environment(), "pf_get_risk_groups")
  fetch("get.risk_groups", options)
}

#' The signature of `pf_signature()`. It scores any patients, so it is never out of date
#'
#' @description
#' The signature of [pf_signature()]. It scores any patients, so it is never out of date.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A [pf_result] that holds the signature and no cohort.
#' @export
pf_get_signature <- function(x, key = "signature", ...) {
  options <- given(environment(), "pf_get_signature")
  fetch("get.signature", options)
}

#' Genes that could replace those of the signature, on an assay that lacks them
#'
#' @description
#' Genes that could replace those of the signature, on an assay that lacks them.
#'
#' For each `gene` of the signature, it gives each possible `stand_in` and their `correlation`.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_stand_ins <- function(x, key = "signature", ...) {
  options <- given(environment(), "pf_get_stand_ins")
  fetch("get.stand_ins", options)
}

#' The score's hazard ratio per standard deviation in each `level` of each clinical `column`
#'
#' @description
#' The score's hazard ratio per standard deviation in each `level` of each clinical `column`.
#'
#' A small `interaction_pvalue` suggests that the ratio differs between the levels.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_subgroups <- function(x, key = "validation", ...) {
  options <- given(environment(), "pf_get_subgroups")
  fetch("get.subgroups", options)
}

#' The patient table of `pf_table_one()`
#'
#' @description
#' The patient table of [pf_table_one()].
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_table_one <- function(x, key = "table_one", ...) {
  options <- given(environment(), "pf_get_table_one")
  fetch("get.table_one", options)
}

#' `pf_validate()`'s estimates by `method`, `cohort` and `metric`: `estimate`, `low`, `high`
#'
#' @description
#' [pf_validate()]'s estimates by `method`, `cohort` and `metric`: `estimate`, `low`, `high`.
#'
#' `cohort` is "held-out", "apparent" or another cohort's name. An estimate that the data can't give is NA,
#' and its `note` says why.
#'
#' @param x A result, or a cohort that holds one.
#' @param key The name under which the result is stored in `uns`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @return A data frame.
#' @export
pf_get_validation <- function(x, key = "validation", ...) {
  options <- given(environment(), "pf_get_validation")
  fetch("get.validation", options)
}

#' Read expression or methylation values, and join a clinical table to them by sample ID
#'
#' @description
#' Read expression or methylation values, and join a clinical table to them by sample ID.
#'
#' It prints a summary of what it understood. The options settle what the files leave ambiguous; an error
#' says when one is needed.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param units "counts", "linear", "log", "zscore" or "beta"; or "ct" for qPCR. By default the values
#'   decide.
#' @param assay Which assay of a `SummarizedExperiment`. By default `"counts"`, or else the first.
#' @param samples_in "rows" or "columns", if the IDs do not show it.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param genes Genes to expect, such as a signature's. Without a clinical table they show where the samples
#'   are.
#' @param id The clinical column of the IDs that name the samples or patients in the expression table.
#' @param event_value The value, or values, of the event column that mean that the event happened.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The column that tells tumours from other samples; `"column=label"` to say which label is
#'   the tumour; or `"all"` if every sample is one.
#' @param patient The clinical column that says which samples are one patient, or `"each"` if no two are.
#' @param reference_genes For qPCR or a panel such as NanoString's: each sample is normalised to the mean of
#'   these genes.
#' @param sheet The workbook's sheet to read.
#' @param are_genes In a table that mixes genes and clinical data: which of the doubtful columns are genes,
#'   or "none".
#' @param gene_map A table or file of IDs and their gene symbols, such as a GEO platform table.
#' @return A [pf_cohort].
#' @examplesIf pf_available()
#' simulated <- pf_simulate(n_tumors = 60, n_genes = 100, seed = 0)
#' counts <- as.matrix(simulated)
#' patients <- with(simulated$samples, data.frame(sample = colnames(counts), tissue, os_days = time, event))
#' pf_read(counts, Surv(os_days, event) ~ 1, clinical = patients)
#' @export
pf_read <- function(x, time = NULL, event = NULL, clinical = NULL, time_unit = NULL, units = NULL,
                    assay = NULL, samples_in = NULL, ..., genes = NULL, id = NULL, event_value = NULL,
                    endpoint = NULL, tissue = NULL, patient = NULL, reference_genes = NULL, sheet = NULL,
                    are_genes = NULL, gene_map = NULL) {
  options <- given(environment(), "pf_read")
  read_cohort("read", options)
}

#' Read a cohort, say what was understood, and look for what could ruin a study. Nothing is fitted
#'
#' @description
#' Read a cohort, say what was understood, and look for what could ruin a study. Nothing is fitted.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param id The clinical column of the IDs that name the samples or patients in the expression table.
#' @param event_value The value, or values, of the event column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The column that tells tumours from other samples; `"column=label"` to say which label is
#'   the tumour; or `"all"` if every sample is one.
#' @param patient The clinical column that says which samples are one patient, or `"each"` if no two are.
#' @param units "counts", "linear", "log", "zscore" or "beta"; or "ct" for qPCR. By default the values
#'   decide.
#' @param reference_genes For qPCR or a panel such as NanoString's: each sample is normalised to the mean of
#'   these genes.
#' @param samples_in "rows" or "columns", if the IDs do not show it.
#' @param sheet The workbook's sheet to read.
#' @param are_genes In a table that mixes genes and clinical data: which of the doubtful columns are genes,
#'   or "none".
#' @param gene_map A table or file of IDs and their gene symbols, such as a GEO platform table.
#' @return A data frame.
#' @examplesIf pf_available()
#' pf_check(pf_simulate(n_tumors = 60, n_genes = 100, seed = 0))
#' @export
pf_check <- function(x, time = NULL, event = NULL, ..., clinical = NULL, id = NULL, event_value = NULL,
                     time_unit = NULL, endpoint = NULL, tissue = NULL, patient = NULL, units = NULL,
                     reference_genes = NULL, samples_in = NULL, sheet = NULL, are_genes = NULL,
                     gene_map = NULL) {
  options <- given(environment(), "pf_check", read_options())
  check_cohort("check", options)
}

#' Fit a signature, validate it, and write it with its report to the folder `out`
#'
#' @description
#' Fit a signature, validate it, and write it with its report to the folder `out`.
#'
#' The options not listed here are those of [pf_read()], [pf_signature()] and [pf_validate()].
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name. The method's own settings, which [pf_methods] lists.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param out The folder to write to.
#' @param name,title What to call this cohort (by default, after its file) and the signature. The title
#'   heads the report, the calculator and the tables.
#' @param method `gated`, `selection_layer`, `wavelet_cnn`, `swt_cnn`, `lasso` or `univariate`.
#' @param n_genes The most genes, or `"auto"` to choose between 1 and 30 by inner cross-validation. The
#'   default is 10, except that `lasso` and `gene_list` keep all of theirs.
#' @param prior Outside evidence, by name. Each source is a cohort with survival, z statistics by gene (a
#'   named vector, a table or its file, positive for worse survival) or a TCGA project's name.
#' @param adjust_for `$samples` columns, such as stage and age. Genes are chosen for what they add to these.
#' @param external A named list of cohorts with follow-up, each from [pf_read()] or a container. The
#'   signature is tested in each.
#' @param pool A named list of cohorts with follow-up, each from [pf_read()] or a container. The signature
#'   is trained on these as well.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @param batch A clinical column of batches or centres, each of which gets its own scaling and baseline
#'   hazard.
#' @param mix_endpoints Allow other cohorts whose endpoint is another one.
#' @param methylation,annotation,deg,promoter_only With `deg`, keep to genes that differ between tumours and
#'   normals. Given `methylation` (beta values), they must also carry a differentially methylated probe.
#'   [pf_key_genes()] explains the other two.
#' @param gene_sets Test the top of the ranking for enrichment in these. `wavelet_cnn` uses GO by default.
#' @param baselines The comparators, as in [pf_validate()]. By default LASSO where R has it and, for
#'   `wavelet_cnn`, its paper's other baseline `swt_cnn`.
#' @param gene_lists Further comparators by name: genes, which are refitted by ridge Cox in each fold; or
#'   weights by gene or a `Signature`, which are not. One with under half of its genes measured is skipped.
#' @param covariates `$samples` columns for a `clinical` model, and for one `combined` with the signature.
#'   By default, those of the stored signature or of `adjust_for`.
#' @param subgroups `$samples` columns, such as a treatment, in whose levels the score is tested. By
#'   default, the covariates.
#' @param programs Known biology, to test whether the score adds anything to it: `"moffitt2015"` and
#'   `"proliferation"` (the default), GMT files and `$samples` columns; or a named list of gene lists or of
#'   weights by gene.
#' @param horizons The times, in years, at which AUC and predicted chances are judged. By default three that
#'   suit the follow-up: 0.5, 1 and 2 in pancreatic cancer.
#' @param n_repeats How often the default folds are drawn: 10 times for a fast method, and else twice. Slow
#'   comparators, calibration, clinical models and chance comparisons use the first two repeats.
#' @param n_random How many random signatures of the same size to refit on the same folds, and to test
#'   externally.
#' @param n_permutations How many times to refit on shuffled outcomes, for a permutation p and for the
#'   genes' q-values.
#' @param n_resamples Give each gene the `frequency` with which it is chosen in this many refits on 80% of
#'   the patients.
#' @param n_jobs The number of processes. It does not change the result.
#' @param checkpoint A folder in which to keep finished work, and from which to resume.
#' @param overwrite Whether the files may replace those of an earlier run.
#' @param id The clinical column of the IDs that name the samples or patients in the expression table.
#' @param event_value The value, or values, of the event column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The column that tells tumours from other samples; `"column=label"` to say which label is
#'   the tumour; or `"all"` if every sample is one.
#' @param patient The clinical column that says which samples are one patient, or `"each"` if no two are.
#' @param units "counts", "linear", "log", "zscore" or "beta"; or "ct" for qPCR. By default the values
#'   decide.
#' @param reference_genes For qPCR or a panel such as NanoString's: each sample is normalised to the mean of
#'   these genes.
#' @param samples_in "rows" or "columns", if the IDs do not show it.
#' @param sheet The workbook's sheet to read.
#' @param are_genes In a table that mixes genes and clinical data: which of the doubtful columns are genes,
#'   or "none".
#' @param gene_map A table or file of IDs and their gene symbols, such as a GEO platform table.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result]. [pf_get()] fetches the study's other results from it.
#' @examplesIf pf_available()
#' cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
#' \donttest{
#' pf_run(cohort, Surv(time, event) ~ age + stage, out = tempfile(), n_repeats = 2, seed = 0)
#' }
#' @export
pf_run <- function(x, time = NULL, event = NULL, ..., clinical = NULL, out, name = NULL, title = NULL,
                   method = "gated", n_genes = NULL, prior = NULL, adjust_for = NULL, external = NULL,
                   pool = NULL, min_expression = NULL, protein_coding = FALSE, batch = NULL,
                   mix_endpoints = FALSE, methylation = NULL, annotation = NULL, deg = FALSE,
                   promoter_only = FALSE, gene_sets = NULL, baselines = NULL, gene_lists = NULL,
                   covariates = NULL, subgroups = NULL, programs = NULL, horizons = NULL, n_repeats = NULL,
                   n_random = 100, n_permutations = 0, n_resamples = 0, n_jobs = NULL, checkpoint = NULL,
                   overwrite = FALSE, id = NULL, event_value = NULL, time_unit = NULL, endpoint = NULL,
                   tissue = NULL, patient = NULL, units = NULL, reference_genes = NULL, samples_in = NULL,
                   sheet = NULL, are_genes = NULL, gene_map = NULL, seed = NULL) {
  options <- given(environment(), "pf_run", read_options(), method_settings)
  run_study("run", options)
}

#' Rank genes by class labels, and write the ranking, its held-out AUC and a report to the folder `out`
#'
#' @description
#' Rank genes by class labels, and write the ranking, its held-out AUC and a report to the folder `out`.
#'
#' The options not listed here are those of [pf_run()] and [pf_select()].
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name. The method's own settings, which [pf_methods] lists.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param out The folder to write.
#' @param groupby,horizon A clinical column of labels; or days, to compare patients who died by then with
#'   those who did not.
#' @param reference An `$samples` column of class labels, and the class that directions are relative to.
#'   Without them the outcome is survival.
#' @param method `gated`, `selection_layer`, `wavelet_cnn`, `swt_cnn`, `lasso` or `univariate`.
#' @param n_genes How many of the best genes count as chosen.
#' @param external A named list of cohorts with follow-up, each from [pf_read()] or a container. The best
#'   genes that each measures get a Kaplan-Meier scan in it.
#' @param min_expression Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and
#'   4 is 15 CPM.
#' @param protein_coding Keep to protein-coding genes, as `$genes$gene_type` gives them.
#' @param n_permutations How many times to validate the whole recipe on shuffled outcomes, for a permutation
#'   p.
#' @param n_resamples Give each gene the `frequency` with which it is chosen in this many refits on 80% of
#'   the patients.
#' @param n_jobs The number of processes. It does not change the result.
#' @param checkpoint A folder in which to keep finished work, and from which to resume.
#' @param overwrite Whether to replace what an earlier call wrote.
#' @param id The clinical column of the IDs that name the samples or patients in the expression table.
#' @param event_value The value, or values, of the event column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The column that tells tumours from other samples; `"column=label"` to say which label is
#'   the tumour; or `"all"` if every sample is one.
#' @param patient The clinical column that says which samples are one patient, or `"each"` if no two are.
#' @param units "counts", "linear", "log", "zscore" or "beta"; or "ct" for qPCR. By default the values
#'   decide.
#' @param reference_genes For qPCR or a panel such as NanoString's: each sample is normalised to the mean of
#'   these genes.
#' @param samples_in "rows" or "columns", if the IDs do not show it.
#' @param sheet The workbook's sheet to read.
#' @param are_genes In a table that mixes genes and clinical data: which of the doubtful columns are genes,
#'   or "none".
#' @param gene_map A table or file of IDs and their gene symbols, such as a GEO platform table.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result]. [pf_get()] fetches the study's other results from it.
#' @examplesIf pf_available()
#' cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
#' \donttest{
#' pf_run_select(cohort, horizon = 365, out = tempfile(), seed = 0)
#' }
#' @export
pf_run_select <- function(x, time = NULL, event = NULL, ..., clinical = NULL, out, groupby = NULL,
                          reference = NULL, horizon = NULL, method = "gated", n_genes = 10, external = NULL,
                          min_expression = NULL, protein_coding = FALSE, n_permutations = 0,
                          n_resamples = 0, n_jobs = NULL, checkpoint = NULL, overwrite = FALSE, id = NULL,
                          event_value = NULL, time_unit = NULL, endpoint = NULL, tissue = NULL,
                          patient = NULL, units = NULL, reference_genes = NULL, samples_in = NULL,
                          sheet = NULL, are_genes = NULL, gene_map = NULL, seed = NULL) {
  options <- given(environment(), "pf_run_select", read_options(), method_settings)
  run_study("select", options)
}

#' Test a saved signature or a published formula in a cohort, and write the report to the folder `out`
#'
#' @description
#' Test a saved signature or a published formula in a cohort, and write the report to the folder `out`.
#'
#' The options not listed here are those of [pf_read()] and [pf_evaluate()].
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its
#'   cohort.
#' @param signature A result that holds a signature; its file; a numeric vector of weights, named by gene;
#'   or the name of a built-in formula, such as `"moffitt2015"`.
#' @param time,event The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`,
#'   whose right side gives the covariates; two column names; two vectors; or a `Surv` object or the name of
#'   a column that holds one. Vectors with names are joined by name, and others must be in the order of the
#'   columns of `x`. By default, the columns of overall survival.
#' @param ... Further options of [pf_read()], by name.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or
#'   in a column. By default, the container's `colData` or `$samples`.
#' @param out The folder to write to.
#' @param standardized Whether a table's weights are per standard deviation of each gene, and not per log2
#'   unit.
#' @param covariates `$samples` columns for a `clinical` model, and for one `combined` with the signature.
#'   By default, those of the stored signature or of `adjust_for`.
#' @param subgroups `$samples` columns, such as a treatment, in whose levels the score is tested. By
#'   default, the covariates.
#' @param programs Known biology, to test whether the score adds anything to it: `"moffitt2015"` and
#'   `"proliferation"` (the default), GMT files and `$samples` columns; or a named list of gene lists or of
#'   weights by gene.
#' @param horizons The times, in years, at which AUC and predicted chances are judged. By default three that
#'   suit the follow-up: 0.5, 1 and 2 in pancreatic cancer.
#' @param baselines Comparators on the same folds: methods, the published lists `"mori2021"` and
#'   `"tang2021"`, or the formulas `"moffitt2015"` and `"proliferation"`. The default is LASSO where R has
#'   glmnet; a baseline that is named must be able to run.
#' @param gene_lists Further comparators by name: genes, which are refitted by ridge Cox in each fold; or
#'   weights by gene or a `Signature`, which are not. One with under half of its genes measured is skipped.
#' @param n_random How many random signatures of the same size to refit on the same folds, and to test
#'   externally.
#' @param batch A clinical column of batches or centres, each of which gets its own scaling and baseline
#'   hazard.
#' @param name What to call the cohort. By default, it is called after its file.
#' @param title What to call the signature. It heads the report, the calculator and the tables.
#' @param mix_endpoints Allow an external cohort whose endpoint is another one. Every output then names
#'   both.
#' @param overwrite Whether the files may replace those of an earlier run.
#' @param id The clinical column of the IDs that name the samples or patients in the expression table.
#' @param event_value The value, or values, of the event column that mean that the event happened.
#' @param time_unit "days", "weeks", "months" or "years", if the time column's name does not say.
#' @param endpoint Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are
#'   given.
#' @param tissue The column that tells tumours from other samples; `"column=label"` to say which label is
#'   the tumour; or `"all"` if every sample is one.
#' @param patient The clinical column that says which samples are one patient, or `"each"` if no two are.
#' @param units "counts", "linear", "log", "zscore" or "beta"; or "ct" for qPCR. By default the values
#'   decide.
#' @param reference_genes For qPCR or a panel such as NanoString's: each sample is normalised to the mean of
#'   these genes.
#' @param samples_in "rows" or "columns", if the IDs do not show it.
#' @param sheet The workbook's sheet to read.
#' @param are_genes In a table that mixes genes and clinical data: which of the doubtful columns are genes,
#'   or "none".
#' @param gene_map A table or file of IDs and their gene symbols, such as a GEO platform table.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result]. [pf_get()] fetches the study's other results from it.
#' @examplesIf pf_available()
#' cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
#' \donttest{
#' pf_run_evaluate(cohort, c(GENE00001 = 0.5, GENE00002 = -0.3), out = tempfile(), seed = 0)
#' }
#' @export
pf_run_evaluate <- function(x, signature, time = NULL, event = NULL, ..., clinical = NULL, out,
                            standardized = FALSE, covariates = NULL, subgroups = NULL, programs = NULL,
                            horizons = NULL, baselines = NULL, gene_lists = NULL, n_random = 100,
                            batch = NULL, name = NULL, title = NULL, mix_endpoints = FALSE,
                            overwrite = FALSE, id = NULL, event_value = NULL, time_unit = NULL,
                            endpoint = NULL, tissue = NULL, patient = NULL, units = NULL,
                            reference_genes = NULL, samples_in = NULL, sheet = NULL, are_genes = NULL,
                            gene_map = NULL, seed = NULL) {
  options <- given(environment(), "pf_run_evaluate", read_options())
  run_study("evaluate", options)
}

#' Try pancfs without data of your own
#'
#' @description
#' Try pancfs without data of your own.
#'
#' This is [pf_run()] on a simulated cohort of 178 tumours × 3,000 genes, with a second as the external one.
#'
#' @param out The folder to write to.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param n_jobs How many processes to use; -1 is one for each core.
#' @param overwrite Whether the files may replace those of an earlier run.
#' @param seed A whole number, which gives the same result as in Python. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_cohort].
#' @export
pf_demo <- function(out, ..., n_jobs = NULL, overwrite = FALSE, seed = NULL) {
  options <- given(environment(), "pf_demo")
  call_directly("demo", options)
}

#' Write one self-contained HTML page on the results that are stored under their default keys
#'
#' @description
#' Write one self-contained HTML page on the results that are stored under their default keys.
#'
#' It opens with a verdict that rests on held-out and external estimates alone. Nothing is refitted, so it
#' needs neither TensorFlow nor R. A result whose data have since changed is left out, and named.
#'
#' @param x A result, or a cohort that holds one.
#' @param path,overwrite The file to write, and whether it may replace an earlier one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param title The page's heading. By default the study's title, if it has one.
#' @param external Other cohorts by name, each after [pf_km_scan()] on the top genes. The external cohorts
#'   of [pf_validate()] are already in its result.
#' @param figures A folder in which to write the validation's figures too, as PDF and SVG with editable
#'   text, 89 or 183 mm wide. `overwrite` applies to them as well.
#' @return `path`, invisibly.
#' @examplesIf pf_available()
#' ranked <- pf_select(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), seed = 0)
#' pf_report(ranked, tempfile(fileext = ".html"), title = "A simulated cohort")
#' @export
pf_report <- function(x, path, ..., overwrite = FALSE, title = NULL, external = NULL, figures = NULL) {
  options <- given(environment(), "pf_report")
  write_report("report", options)
}

#' Write a paper's `tables.xlsx`, `methods.md` and `checklist.md`, as `pf_run()` does
#'
#' @description
#' Write a paper's `tables.xlsx`, `methods.md` and `checklist.md`, as [pf_run()] does.
#'
#' @param x A result, or a cohort that holds one.
#' @param out,overwrite The folder to write to, and whether the files may replace earlier ones.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param name,title What to call the training cohort and the signature. By default, what the study called
#'   them.
#' @return `out`, invisibly.
#' @export
pf_submission <- function(x, out, ..., name = NULL, title = NULL, overwrite = FALSE) {
  options <- given(environment(), "pf_submission")
  write_report("submission", options)
}

#' Write one offline HTML page that gives a patient's risk, risk group and survival curve
#'
#' @description
#' Write one offline HTML page that gives a patient's risk, risk group and survival curve.
#'
#' A collaborator types the gene values and covariates, or pastes a table, and needs only a web browser. The
#' page is for research, and is not a clinical test.
#'
#' @param signature A result that holds a signature, or its file.
#' @param path,overwrite The file to write, and whether it may replace an earlier one.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param title The page's heading.
#' @return `path`, invisibly.
#' @examplesIf pf_available()
#' fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
#' pf_calculator(fit, tempfile(fileext = ".html"))
#' @export
pf_calculator <- function(signature, path, ..., title = NULL, overwrite = FALSE) {
  options <- given(environment(), "pf_calculator")
  write_calculator("calculator", options)
}

#' A published or other formula, to test with `pf_evaluate()` or to `adapt` to an assay
#'
#' @description
#' A published or other formula, to test with [pf_evaluate()] or to `adapt` to an assay.
#'
#' @param weights A numeric vector named by gene, or the name of a built-in formula, such as
#'   `"moffitt2015"`.
#' @param ... Must be empty. Give the arguments after it by their full names.
#' @param standardized Whether the weights are per standard deviation of each gene, and not per unit of log2
#'   expression.
#' @return A [pf_result] that holds the signature and no cohort.
#' @examplesIf pf_available()
#' pf_from_formula(c(MET = 0.5, AREG = -0.3))
#' @export
pf_from_formula <- function(weights, ..., standardized = FALSE) {
  options <- given(environment(), "pf_from_formula")
  from_formula("Signature.from_formula", options)
}

#' Move the signature to another assay, so that it can score that assay's patients one at a time
#'
#' @description
#' Move the signature to another assay, so that it can score that assay's patients one at a time.
#'
#' Risks, the cut-off, the chances of survival and the clinical model stay on the original scale.
#'
#' @param signature A result that holds a signature; its file; a numeric vector of weights, named by gene;
#'   or the name of a built-in formula, such as `"moffitt2015"`.
#' @param x 20 or more tumours on the new assay, in any form of [pf_read()]. No outcome is used.
#' @param ... Further options of [pf_read()], by name.
#' @param units,reference_genes As in [pf_read()]. qPCR and the counts of a panel need reference genes.
#' @param stand_ins Replace a gene that the assay lacks by the measured gene that was most correlated with
#'   it.
#' @param assay The assay's name, for the file and for every table of scores.
#' @param layer For a cohort, take the values from this layer instead of `X`.
#' @return A [pf_result] that holds the signature and no cohort.
#' @examplesIf pf_available()
#' fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
#' array <- log2(as.matrix(pf_simulate(n_tumors = 40, n_normals = 0, n_genes = 100, seed = 1)) + 1) + 3
#' predict(pf_adapt(fit, array, assay = "our array"), array[, 1])
#' @export
pf_adapt <- function(signature, x, ..., units = NULL, reference_genes = NULL, stand_ins = FALSE,
                     assay = NULL, layer = NULL) {
  options <- given(environment(), "pf_adapt", read_options())
  adapt_signature("Signature.adapt", options)
}
