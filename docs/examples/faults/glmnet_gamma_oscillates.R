# A gamma fit with no intercept can swing about the optimum for ever, with a warning.
library(glmnet)
x <- cbind(c(3, -3, 0, 3, 2), c(3, -3, -2, 1, 2))
fit_for <- function(steps) {
  glmnet(x, c(5, 5, 4, 2, 2), family = Gamma("log"), lambda = 0.3, intercept = FALSE, standardize = FALSE,
         control = list(thresh = 1e-16, epsnr = 1e-14, mxitnr = steps))$beta[, 1]
}
cat("after 500 steps:", even <- fit_for(500), "and after 501:", odd <- fit_for(501), "\n")
stopifnot(max(abs(even - odd)) > 1e-4)
