# The top of the grid ignores limits, so its first fits can all be null.
library(glmnet)
fit <- glmnet(cbind(1:4, c(2, 1, 4, 3)), c(1, 3, 2, 6), upper.limits = c(0, Inf))
cat(sum(fit$df == 0), "fits are null, where one should be\n")
stopifnot(sum(fit$df == 0) > 5)
