# Time glmnet for benchmarks/speed.py, by the protocol that benchmarks/speed_peers.py describes.
suppressMessages(library(glmnet))
options(warn = -1)
REPEAT_SECONDS <- 0.1

read <- function(job, name, what = "double", size = 8) {
  path <- file.path(job$folder, name)
  readBin(path, what, file.size(path) / size)
}

tweedie <- function(power) {
  family <- quasi(link = "log", variance = "mu")
  family$variance <- function(mu) mu^power
  family$dev.resids <- function(y, mu, wt) {
    2 * wt * (y^(2 - power) / ((1 - power) * (2 - power)) - y * mu^(1 - power) / (1 - power) + mu^(2 - power) / (2 - power))
  }
  family
}

# A function that fits the job's problem.
prepare <- function(job) {
  x <- if (job$sparse) {
    new("dgCMatrix", x = read(job, "X"), i = read(job, "indices", "integer", 4), p = read(job, "indptr", "integer", 4),
        Dim = c(job$n, job$p))
  } else {
    matrix(read(job, "X"), job$n)
  }
  y <- drop(matrix(read(job, "y"), job$n))
  if (job$family == "cox") y <- survival::Surv(y[, 1], y[, 2])
  # glmnet divides the Gaussian ridge term by the standard deviation of y.
  total <- job$alpha + (1 - job$alpha) * if (job$family == "gaussian") sqrt(mean((y - mean(y))^2)) else 1
  lambda <- read(job, "lambdas") * total
  family <- switch(job$family, gamma = Gamma("log"), probit = binomial("probit"), tweedie = tweedie(1.5), job$family)
  control <- list(thresh = job$tol, maxit = 1e7, epsnr = job$tol, mxitnr = 200)
  function() {
    glmnet(x, y, family, alpha = job$alpha / total, lambda = lambda, standardize = FALSE, intercept = job$intercept,
           type.multinomial = if (job$grouped) "grouped" else "ungrouped", cox.ties = "breslow", control = control)
  }
}

answer <- function(job, run) {
  times <- c()
  used <- sum(proc.time()[1:2])
  while (sum(times) < REPEAT_SECONDS) {
    began <- Sys.time()  # R counts CPU time only in whole milliseconds.
    fit <- run()
    times <- c(times, as.double(Sys.time() - began, units = "secs"))
  }
  seconds <- min(times, (sum(proc.time()[1:2]) - used + 0.001) / length(times))
  beta <- if (is.list(fit$beta)) fit$beta else list(fit$beta)
  a0 <- matrix(if (is.null(fit$a0)) 0 else fit$a0, length(beta), length(fit$lambda))
  fits <- lapply(seq_along(beta), function(k) as.vector(rbind(a0[k, ], as.matrix(beta[[k]]))))
  writeBin(c(seconds, do.call(rbind, fits)), file.path(job$folder, "answer"))
}

invisible(glmnet(diag(3), 1:3))
invisible(loadNamespace("survival"))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  job <- jsonlite::fromJSON(line)
  run <- prepare(job)
  child <- parallel::mcparallel({
    if (job$n * job$p <= 1e6) run()  # A first run loads code, and copies the pages that the fork shares.
    answer(job, run)
    TRUE
  }, silent = TRUE)
  capped <- is.null(parallel::mccollect(child, wait = FALSE, timeout = job$limit))
  if (capped) {
    tools::pskill(child$pid, tools::SIGKILL)
    parallel::mccollect(child)
  }
  cat(if (capped) "capped\n" else "done\n")
  flush(stdout())
}
