# Usage: Rscript praznik.R METHOD CODES_FILE N_ROWS SIZE. The file holds a byte per cell, column by
# column, with the class last. Prints the least CPU seconds per call, then the picks counted from 0.
arguments <- commandArgs(trailingOnly = TRUE)
cells <- readBin(arguments[2], "integer", file.size(arguments[2]), size = 1, signed = FALSE)
columns <- lapply(as.data.frame(matrix(cells, nrow = as.integer(arguments[3]))), factor)
X <- as.data.frame(head(columns, -1))
y <- columns[[length(columns)]]
method <- getExportedValue("praznik", arguments[1])
cpu <- function() sum(proc.time()[c("user.self", "sys.self")])
seconds <- Inf
for (repetition in 1:5) {
  start <- cpu()
  calls <- 0
  while (cpu() - start < 0.1) { # The clock counts whole milliseconds.
    picks <- method(X, y, as.integer(arguments[4]), threads = 1)$selection
    calls <- calls + 1
  }
  seconds <- min(seconds, (cpu() - start) / calls)
}
cat(seconds, picks - 1, "\n")
