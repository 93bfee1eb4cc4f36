# With an unpenalised column, a family object stops on a limit that binds, and can ignore intercept = FALSE.
library(glmnet)
x <- cbind(1:6, c(2, 1, 4, 3, 7, 4))
y <- c(1, 3, 2, 6, 5, 9)
failure <- try(glmnet(x, y, family = gaussian(), lambda = 0.1, penalty.factor = 0:1, upper.limits = 0.5))
fit <- glmnet(diag(c(2, -4)), c(4, 11), family = poisson(), lambda = 0.1, penalty.factor = 0:1, intercept = FALSE,
              standardize = FALSE)
cat("the intercept is", fit$a0, "\n")
stopifnot(grepl("cannot correct step size", failure), fit$a0 != 0)
