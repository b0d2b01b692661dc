# Usage: Rscript ranger.R TABLE N_TRAINING_ROWS HAS_CLASSES TREES COLUMNS THREADS
# Prints the seconds that the fit took and its held-out score; nothing without ranger.
if (!requireNamespace("ranger", quietly = TRUE)) quit()
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- as.integer(arguments[-1])
table <- read.csv(arguments[1])
if (numbers[2]) table$target <- factor(table$target)
is_training <- seq_len(nrow(table)) <= numbers[1]
training <- table[is_training, ]
new <- table[!is_training, ]
seconds <- system.time(fit <- ranger::ranger(
  dependent.variable.name = "target", data = training, num.trees = numbers[3],
  mtry = numbers[4], min.node.size = 1, num.threads = numbers[5], oob.error = FALSE,
  seed = 1, verbose = FALSE))[["elapsed"]]
predicted <- predict(fit, new, verbose = FALSE)$predictions
score <- if (numbers[2]) mean(predicted == new$target) else
  1 - sum((predicted - new$target)^2) / sum((new$target - mean(new$target))^2)
cat(seconds, score)
