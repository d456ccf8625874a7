needs_python()

test_that("a PDF device gets shapes, which look like the image", {
  grDevices::pdf(file <- tempfile(fileext = ".pdf"), compress = FALSE)
  image <- plot(fit, "km_genes", n_genes = 2)
  grDevices::dev.off()
  expect_length(grepRaw("/Subtype /Image", readBin(file, "raw", file.size(file))), 0)

  skip_if(!nzchar(Sys.which("pdftoppm")), "pdftoppm is not installed")
  page <- function(drawing) {
    grDevices::pdf(file, width = 6, height = 6 * nrow(image) / ncol(image))
    force(drawing)
    grDevices::dev.off()
    system2("pdftoppm", c("-png -singlefile -r 100", shQuote(c(file, file))), env = "LD_LIBRARY_PATH=")
    grey <- rowMeans(png::readPNG(paste0(file, ".png")), dims = 2)
    rowsum(t(rowsum(grey, seq_len(nrow(grey)) %/% 10, reorder = FALSE) - 10), seq_len(ncol(grey)) %/% 10)
  }
  shapes <- page(plot(fit, "km_genes", n_genes = 2))
  pixels <- page({
    graphics::par(mar = rep(0, 4), xaxs = "i", yaxs = "i")
    graphics::plot.new()
    graphics::rasterImage(image, 0, 0, 1, 1)
  })
  inner <- function(blocks) c(blocks[-nrow(blocks), -c(1, ncol(blocks))])
  expect_gt(stats::cor(inner(shapes), inner(pixels)), 0.85)
})
