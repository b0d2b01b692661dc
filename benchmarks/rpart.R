# Usage: Rscript rpart.R TABLE N_TRAINING_ROWS METHOD FOLDS SURROGATES
# Prints the seconds that the fit took, its leaves and its held-out score.
library(rpart)
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1], stringsAsFactors = TRUE, na.strings = "")
is_training <- seq_len(nrow(table)) <= as.integer(arguments[2])
training <- table[is_training, ]
new <- table[!is_training, ]
folds <- as.integer(arguments[4])
control <- rpart.control(minsplit = 20, minbucket = 7, cp = 0, maxcompete = 0,
                         maxdepth = 30, xval = folds,
                         maxsurrogate = as.integer(arguments[5]))
formula <- if (arguments[3] == "exp") survival::Surv(target, event) ~ . else target ~ .
set.seed(0)
times <- c()
while (sum(times) < 1.5) times <- c(times, system.time(
  fit <- rpart(formula, training, method = arguments[3], control = control))[["elapsed"]])
if (folds > 0) {
  cp <- fit$cptable
  best <- which.min(cp[, "xerror"])
  fit <- prune(fit, cp[which(cp[, "xerror"] <= sum(cp[best, 4:5]))[1], "CP"])
}
score <- if (fit$method == "class") mean(predict(fit, new, type = "class") == new$target) else
  if (fit$method == "exp") survival::concordance(
    survival::Surv(new$target, new$event) ~ predict(fit, new), reverse = TRUE)$concordance else
  1 - sum((predict(fit, new) - new$target)^2) / sum((new$target - mean(new$target))^2)
cat(min(times), sum(fit$frame$var == "<leaf>"), score)
