# Usage: Rscript praznik.R CODES_FILE N_ROWS SIZE. The file holds a byte per cell, column by
# column, with the class last. Prints the least seconds per call, then the picks counted from 0.
arguments <- commandArgs(trailingOnly = TRUE)
cells <- readBin(arguments[1], "integer", file.size(arguments[1]), size = 1, signed = FALSE)
columns <- lapply(as.data.frame(matrix(cells, nrow = as.integer(arguments[2]))), factor)
X <- as.data.frame(head(columns, -1))
y <- columns[[length(columns)]]
seconds <- Inf
for (repetition in 1:9) {
  start <- Sys.time()
  picks <- praznik::MRMR(X, y, as.integer(arguments[3]), threads = 1)$selection
  seconds <- min(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(seconds, picks - 1, "\n")
