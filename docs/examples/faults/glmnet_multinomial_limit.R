# A multinomial fit breaks a limit on an unpenalised column, or fails with an error about dimnames.
library(glmnet)
x <- cbind(1:6, c(2, 1, 4, 3, 7, 4))
fit_within <- function(limit, lambda) {
  glmnet(x, c(1, 1, 2, 3, 2, 3), family = "multinomial", lambda = lambda, penalty.factor = 0:1, upper.limits = limit)
}
largest <- max(sapply(fit_within(0.5, 0.1)$beta, max))
cat("the limit is 0.5, and the largest coefficient", largest, "\n")
stopifnot(largest > 1, grepl("dimnames", try(fit_within(0.1, 0.02))))
