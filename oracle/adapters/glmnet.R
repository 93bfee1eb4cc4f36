# R's glmnet behind the JSON-lines protocol. lam, alpha and penalty_factor reach it as they come, with its meanings.
# Usage: Rscript glmnet.R [thresh=1e-16] [maxit=1000000] [epsnr=1e-14] [mxitnr=200]
suppressPackageStartupMessages(library(glmnet))

words <- strsplit(commandArgs(trailingOnly = TRUE), "=")
control <- setNames(lapply(words, function(word) as.numeric(word[2])), sapply(words, `[`, 1))
modern <- packageVersion("glmnet") >= "5.0"
if (!modern) do.call(glmnet.control, control[intersect(names(control), c("epsnr", "mxitnr"))])

# The refusals that glmnet words for its users. Any other error is reported as one.
REFUSALS <- "1 or 0 observations|zero variance|2 or more columns|non-positive event times|y is constant"

numbers <- function(values) {
  flat <- as.numeric(rapply(values, as.numeric)) # One by one: beside an "Infinity", unlist would round to text.
  if (length(values) && is.list(values[[1]])) matrix(flat, nrow = length(values), byrow = TRUE) else flat
}

# jsonlite would round to 15 digits.
exact <- function(values) {
  text <- ifelse(is.finite(values), sprintf("%.17g", values), sprintf('"%sInfinity"', ifelse(values < 0, "-", "")))
  text[is.na(values)] <- '"NaN"'
  listed <- function(items) paste0("[", paste(items, collapse = ","), "]")
  structure(listed(if (is.matrix(values)) apply(text, 1, listed) else text), class = "json")
}

design <- function(X) {
  if (is.null(names(X))) return(numbers(X))
  lines <- rep(seq_len(length(X$indptr) - 1), diff(numbers(X$indptr)))
  places <- numbers(X$indices) + 1
  by_rows <- X$format == "csr"
  Matrix::sparseMatrix(if (by_rows) lines else places, if (by_rows) places else lines,
                       x = numbers(X$data), dims = numbers(X$shape))
}

response <- function(request) {
  y <- numbers(request$y)
  if (request$family == "binomial") return(if (all(y %in% 0:1)) factor(y, 0:1) else cbind(1 - y, y))
  if (request$family != "cox") return(y)
  times <- y[, -ncol(y), drop = FALSE]
  if (min(times[, ncol(times)]) <= 0) times[] <- match(times, sort(times)) # It wants positive times. Only order counts.
  y <- do.call(survival::Surv, c(asplit(times, 2), list(y[, ncol(y)])))
  strata <- numbers(request$strata)
  if (any(strata != strata[1])) stratifySurv(y, strata) else y
}

# statmod has this family too, but would be one more package to install.
tweedie <- function(power) {
  deviance <- function(y, mu, wt) {
    2 * wt * (y^(2 - power) / (1 - power) / (2 - power) - y * mu^(1 - power) / (1 - power) + mu^(2 - power) / (2 - power))
  }
  quasi(link = "log", variance = list(
    name = "tweedie", varfun = function(mu) mu^power, validmu = function(mu) all(mu > 0), dev.resids = deviance,
    initialize = expression(n <- rep.int(1, nobs), mustart <- y + 0.1 * (y == 0))
  ))
}

family_of <- function(request) {
  switch(request$family,
    gamma = Gamma(link = "log"), probit = binomial(link = "probit"), tweedie = tweedie(request$power), request$family
  )
}

unless_all <- function(values, neutral) if (all(numbers(values) == neutral)) NULL else numbers(values)

fit_of <- function(request, lambda) {
  arguments <- list(
    x = design(request$X), y = response(request), family = family_of(request), lambda = lambda, alpha = request$alpha,
    weights = unless_all(request$weights, 1), offset = unless_all(request$offset, 0),
    standardize = request$standardize, penalty.factor = numbers(request$penalty_factor),
    lower.limits = numbers(request$lower), upper.limits = numbers(request$upper),
    type.multinomial = if (request$grouped) "grouped" else "ungrouped"
  )
  if (is.null(lambda)) arguments$nlambda <- 10 # Only the top of the grid is judged.
  if (request$family != "cox") arguments$intercept <- request$intercept
  if (modern) {
    arguments$control <- control
    arguments$cox.ties <- request$ties
  } else {
    arguments <- c(arguments, control[intersect(names(control), c("thresh", "maxit"))])
  }
  do.call(glmnet, arguments)
}

answers <- function(fit, warnings) {
  gave_up <- any(grepl("converge|empty model|numerical error", warnings, ignore.case = TRUE))
  # After an error code, the fits that it returns are those that it stands by.
  converged <- !gave_up || (isTRUE(fit$jerr != 0) && !inherits(fit, "glmnetfit") && all(is.finite(fit$lambda)))
  lapply(seq_along(fit$lambda), function(k) {
    several <- is.list(fit$beta)
    coef <- if (several) sapply(fit$beta, function(beta) beta[, k]) else fit$beta[, k]
    intercept <- if (several) as.matrix(fit$a0)[, k] else if (is.null(fit$a0)) 0 else fit$a0[k]
    list(coef = exact(coef), intercept = exact(intercept), converged = converged, message = paste(warnings, collapse = "\n"))
  })
}

reply_to <- function(request) {
  if (!modern && identical(request$ties, "efron")) return(list(unsupported = "Efron ties need glmnet 5.0"))
  lambda <- switch(request$call, path = numbers(request$lambdas), predict = request$lam)
  warnings <- character()
  fit <- withCallingHandlers(fit_of(request, lambda), warning = function(warning) {
    warnings <<- union(warnings, conditionMessage(warning))
    message("Warning: ", conditionMessage(warning))
    invokeRestart("muffleWarning")
  })
  switch(request$call,
    path = list(answers = answers(fit, warnings)),
    grid = list(value = exact(fit$lambda)),
    predict = {
      means <- predict(fit, design(request$X), type = "response", newoffset = unless_all(request$offset, 0))
      list(value = exact(if (length(dim(means)) == 3) matrix(means, nrow(means)) else as.vector(means)))
    }
  )
}

failure <- function(error) {
  text <- conditionMessage(error)
  if (grepl(REFUSALS, text, ignore.case = TRUE)) list(unsupported = text) else list(error = text)
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- jsonlite::parse_json(line)
  sink(stderr())
  reply <- tryCatch(reply_to(request), error = failure)
  sink()
  cat(jsonlite::toJSON(c(id = request$id, reply), auto_unbox = TRUE, json_verbatim = TRUE), "\n", sep = "")
  flush(stdout())
}
