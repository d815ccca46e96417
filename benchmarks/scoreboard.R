# Rscript scoreboard.R PEER FOLDER N P TABLES: prints, for each table, a line of 0s and 1s for the selected columns.
args <- commandArgs(trailingOnly = TRUE)
n <- as.integer(args[3]); p <- as.integer(args[4])
suppressMessages(library(args[1], character.only = TRUE))
set.seed(1)
for (k in seq_len(as.integer(args[5])) - 1) {
  table <- matrix(readBin(file.path(args[2], k), "double", n * (p + 1)), n, byrow = TRUE)
  X <- table[, 1:p]; y <- table[, p + 1]
  if (args[1] == "glmnet") {
    coefs <- coef(cv.glmnet(X, y), s = "lambda.1se")[, 1]
  } else {
    fractions <- c(1, 0.5, 0.3, 0.2, 0.1, 0.05)
    coefs <- coef(sparseLTS(X, y, lambda = fractions, mode = "fraction", crit = "BIC"))
  }
  cat(as.integer(coefs[-1] != 0), "\n")
}
