# A binomial fit with a large offset never returns.
library(glmnet)
x <- cbind(1:6, c(2, 1, 4, 3, 7, 4))
job <- parallel::mcparallel(glmnet(x, c(0, 1, 0, 0, 1, 1), family = "binomial", offset = rep(8, 6), lambda = 0.1))
result <- parallel::mccollect(job, wait = FALSE, timeout = 3)
tools::pskill(job$pid, tools::SIGKILL)
cat("no answer after 3 seconds:", is.null(result), "\n")
stopifnot(is.null(result))
