# Each analysis's usual plot, where its name is not the analysis's own.
usual_plots <- c(
  deg = "volcano", dmp = "volcano", key_genes = "overlap", wavelet_denoise = "wavelet_decomposition",
  select = "ranking", validate = "validation"
)

vector_devices <- c("pdf", "cairo_pdf", "cairo_ps", "svg", "devSVG")

#' Plot a result
#'
#' Draws a figure on the current R device. `plot(x, "roc")` is [pf_plot_roc()], whose help page has its
#' options, and so for each of `pf_plots()`.
#'
#' On PDF and SVG devices the figure is made of lines and shapes, with the letters as outlines. On others it
#' is a 300 dpi image. For a file whose text can be edited, pass `save = "figure.pdf"`.
#'
#' @param x A result, or a cohort that holds one.
#' @param y The plot's name: one of `pf_plots()`. By default, the result's usual plot.
#' @param ... The plot's options, such as `figsize = c(6, 4)` in inches and `save`.
#' @return `plot()` gives the image as an array, invisibly. `pf_plots()` gives the plots' names.
#' @examples
#' pf_plots()
#' if (pf_available()) {
#'   fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), seed = 0)
#'   plot(fit, "ranking", n_genes = 5)
#' }
#' @export
plot.pf_result <- function(x, y = NULL, ...) {
  name <- y %||% lookup(usual_plots, kind_of(x))
  if (!isTRUE(name %in% pf_plots())) {
    input_error("There is no plot '", toString(name), "'. The plots are: ", toString(pf_plots()), ".")
  }
  getExportedValue("pancfs", paste0("pf_plot_", name))(x, ...)
}

#' @export
plot.pf_cohort <- plot.pf_result

#' @rdname plot.pf_result
#' @export
pf_plots <- function() {
  sort(sub("^pf_plot_", "", grep("^pf_plot_", getNamespaceExports("pancfs"), value = TRUE)))
}

draw <- function(name, options) {
  if (grDevices::dev.cur() == 1) grDevices::dev.new()
  vector <- names(grDevices::dev.cur()) %in% vector_devices
  figure <- python_call("plot", c(stored_result_call(name, options), vector = vector))
  image <- png::readPNG(figure$png)
  before <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(before))
  box <- figure$drawing$box %||% c(0, ncol(image), 0, nrow(image))
  graphics::plot.new()
  graphics::plot.window(box[1:2], box[3:4], xaxs = "i", yaxs = "i", asp = 1)
  if (vector) draw_shapes(figure$drawing) else draw_image(figure$png, box)
  invisible(image)
}

draw_image <- function(bytes, box, ...) {
  graphics::rasterImage(png::readPNG(bytes, native = TRUE), box[1], box[3], box[2], box[4], ...)
}

# pancfs/r/drawing.py describes the drawing. R's lines are measured in 1/96 inch.
draw_shapes <- function(drawing) {
  shapes <- as.list(drawing$shapes)
  widths <- shapes$width * 96 * diff(graphics::grconvertX(0:1, "user", "inches"))
  clipped <- NULL
  for (i in seq_along(widths)) {
    box <- c(shapes$left[i], shapes$right[i], shapes$bottom[i], shapes$top[i])
    if (!identical(box, clipped)) graphics::clip(box[1], box[2], box[3], box[4])
    clipped <- box
    points <- shapes$first[i]:shapes$last[i]
    x <- drawing$x[points]
    y <- drawing$y[points]
    if (shapes$image[i] > 0) draw_image(drawing$images[[shapes$image[i]]], c(x, y), interpolate = FALSE)
    if (nzchar(shapes$fill[i])) graphics::polypath(x, y, col = shapes$fill[i], border = NA)
    if (nzchar(shapes$stroke[i])) {
      graphics::lines(
        x, y,
        col = shapes$stroke[i], lwd = widths[i], lty = shapes$dashes[i], lend = shapes$ends[i]
      )
    }
  }
}
