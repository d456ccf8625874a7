# Each analysis's usual plot, where its name is not the analysis's own.
usual_plots <- c(
  deg = "volcano", dmp = "volcano", key_genes = "overlap", wavelet_denoise = "wavelet_decomposition",
  select = "ranking", validate = "validation"
)

#' Plot a result
#'
#' Draws one of the Python package's figures on the current R device, as a 300 dpi image. For a vector file,
#' pass `save = "figure.pdf"`.
#'
#' @param x A result, or a cohort that holds one.
#' @param y The plot's name: one of `pf_plots()`. By default, the result's usual plot.
#' @param ... The plot's options, such as `figsize = c(6, 4)` in inches and `save`. [pf_help()] lists them, as
#'   in `pf_help("pl.volcano")`.
#' @return `plot()` gives the image as an array, invisibly. `pf_plots()` gives the plots' names.
#' @examples
#' \dontrun{
#' plot(pf_deg(pf_simulate()), n_labels = 5, save = "volcano.pdf")
#' }
#' @export
plot.pf_result <- function(x, y = NULL, ...) {
  kind <- kind_of(x)
  keys <- list()
  if (inherits(x, "pf_result")) {
    keys[[lookup(usual_keys, kind)]] <- x$key
    keys$ranking <- x$params[["ranking_key"]] %||% keys[["ranking"]]
    keys$signature <- x$params[["signature_key"]] %||% keys[["signature"]]
  }
  bytes <- python_call("plot", list(
    name = y %||% lookup(usual_plots, kind), adata = x, keys = keywords(keys), options = keywords(list(...))
  ))
  image <- png::readPNG(bytes)
  before <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(before))
  graphics::plot.new()
  graphics::plot.window(c(0, ncol(image)), c(0, nrow(image)), xaxs = "i", yaxs = "i", asp = 1)
  graphics::rasterImage(png::readPNG(bytes, native = TRUE), 0, 0, ncol(image), nrow(image))
  invisible(image)
}

#' @export
plot.pf_cohort <- plot.pf_result

#' @rdname plot.pf_result
#' @export
pf_plots <- function() python_call("plots")

lookup <- function(table, name) if (name %in% names(table)) table[[name]] else name
