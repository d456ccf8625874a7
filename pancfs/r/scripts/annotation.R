# Bioconductor's annotation packages are SQLite files. Reading them directly is many times faster than
# loading the packages and calling select().
annotation_query <- function(package, sql) {
  path <- system.file("extdata", sub("db$", "sqlite", package), package = package, mustWork = TRUE)
  connection <- DBI::dbConnect(RSQLite::SQLite(), path, flags = RSQLite::SQLITE_RO)
  on.exit(DBI::dbDisconnect(connection))
  DBI::dbGetQuery(connection, sql)
}

# Each human gene's names of one kind, with its Entrez ID.
gene_names <- function(kind) {
  source <- switch(kind,
    symbol = "symbol AS name FROM gene_info",
    ensembl = "ensembl_id AS name FROM ensembl",
    alias = "alias_symbol AS name FROM alias"
  )
  sql <- paste("SELECT DISTINCT CAST(gene_id AS INTEGER) AS entrez,", source, "JOIN genes USING (_id)")
  annotation_query("org.Hs.eg.db", sql)
}

# Pairs of a set and an Entrez ID, from one of org.Hs.eg.db's tables. `set` counts from 1 into `id`.
gene_set_pairs <- function(table, column) {
  sql <- sprintf("SELECT %s AS id, CAST(gene_id AS INTEGER) AS entrez FROM %s JOIN genes USING (_id)", column, table)
  pairs <- annotation_query("org.Hs.eg.db", sql)
  id <- unique(pairs$id)
  list(id = id, set = match(pairs$id, id), entrez = pairs$entrez)
}

# A GO term holds the genes of all terms below it.
go_sets <- function(ontology) {
  sets <- gene_set_pairs(switch(ontology, BP = "go_bp_all", CC = "go_cc_all", MF = "go_mf_all"), "go_id")
  terms <- annotation_query("GO.db", "SELECT go_id, term FROM go_term")
  c(sets, list(description = terms$term[match(sets$id, terms$go_id)]))
}

kegg_2011_sets <- function() gene_set_pairs("kegg", "path_id")
