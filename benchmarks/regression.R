# Time one R peer: Rscript regression.R FOLDER. The folder has job.csv, and X and y as raw doubles.
# It prints the seconds, and writes the coefficients there too, one model after another.
folder <- commandArgs(trailingOnly = TRUE)[1]
job <- read.csv(file.path(folder, "job.csv"))
X <- matrix(readBin(file.path(folder, "X"), "double", job$n * job$p), job$n, job$p, byrow = TRUE)
y <- readBin(file.path(folder, "y"), "double", job$n)

# Each peer's package, its call, and how to read the intercept and slopes from what that returns.
peer <- switch(job$peer,
  path = list("glmnet", function() glmnet::glmnet(X, y), function(fit) as.matrix(coef(fit))),
  cv = list("glmnet", function() glmnet::cv.glmnet(X, y, nfolds = 10), function(fit) 0),
  # quantreg halves lambda.
  quantile = list(
    "quantreg",
    function() quantreg::rq.fit.lasso(cbind(1, X), y, job$quantile, c(0, rep(2 * job$n * job$alpha, job$p))),
    coef
  ),
  lts = list(
    "robustHD",
    function() robustHD::sparseLTS(X, y, lambda = 2 * job$alpha, normalize = FALSE, nsamp = c(500, 10)),
    function(fit) coef(fit, fit = "raw")
  )
)
invisible(suppressMessages(loadNamespace(peer[[1]])))
set.seed(1)

seconds_each <- function(calls) {
  sum(system.time(for (call in seq_len(calls)) fit <<- peer[[2]]())[1:2]) / calls
}
seconds <- seconds_each(1)
if (seconds < 1) {
  # R's clock counts milliseconds, so short calls are timed in batches.
  calls <- ceiling(0.05 / max(seconds_each(1), 0.001))
  seconds <- min(replicate(3, seconds_each(calls)))
}
writeBin(as.double(peer[[3]](fit)), file.path(folder, "coef"))
cat(seconds)
