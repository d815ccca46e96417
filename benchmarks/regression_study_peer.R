# The same loops as in regression_study_peer.py, for one who works in R: Rscript FILE STUDY RUNS ROWS COLUMNS
given <- commandArgs(trailingOnly = TRUE)
runs <- as.integer(given[2])
rows <- as.integer(given[3])
columns <- as.integer(given[4])

net <- function(X, y, share) drop(coef(glmnet::cv.glmnet(X, y, alpha = share, nfolds = 5), s = "lambda.min"))
lad <- function(X, y) quantreg::rq.fit(X, y)$coefficients

studies <- list(
  lasso = function(X, y, true) {
    lm.fit(cbind(1, X), y)
    lm.fit(cbind(1, X[, true]), y)
    net(X, y, 1)
  },
  lad_lasso = function(X, y, true) {
    lad(X[, true], y)
    c(0, lad(rbind(X, diag(log(rows) / abs(lad(X, y)))), c(y, numeric(columns))))
  },
  elastic_net = function(X, y, true) net(X, y, 0.5)
)

set.seed(0)
covariance <- toeplitz(0.5^(seq_len(columns) - 1))
root <- chol(covariance)
truth <- c(3, 1.5, 0, 0, 2, numeric(columns - 5))
errors <- replicate(runs, {
  X <- matrix(rnorm(rows * columns), rows) %*% root
  fit <- studies[[given[1]]](X, drop(X %*% truth) + rnorm(rows), truth != 0)
  drop((fit[-1] - truth) %*% covariance %*% (fit[-1] - truth)) + fit[1]^2
})
cat(median(errors), file = "peer.txt")
