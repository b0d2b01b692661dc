# Records rpart's fits of the bundled tables: Rscript record.R, from this folder.
library(rpart)

read <- function(name) read.csv(
  paste0("../../../cartlit/datasets/data/", name, ".csv"),
  stringsAsFactors = TRUE, na.strings = "")

# Each row's leaf, and its prediction: for classes, the first one's probability.
write_leaves <- function(name, predicted) {
  leaves <- unique(predicted)
  writeLines(c(paste(sprintf("%.12g", leaves), collapse = " "),
               paste(match(predicted, leaves) - 1, collapse = " ")),
             paste0(name, ".txt"))
}

record <- function(name, formula, data, ...) {
  fit <- rpart(formula, data, ..., control = rpart.control(
    cp = -1, xval = 0, maxdepth = 4, minsplit = 60, minbucket = 20, maxcompete = 0))
  write_leaves(name, as.matrix(predict(fit, data))[, 1])
}

credit <- read("credit")
record("credit_gini", status ~ ., credit)
# rpart leaves priors out of its surrogates, so this fit has no gaps.
record("credit_entropy_priors", status ~ ., na.omit(credit),
       parms = list(split = "information", prior = c(0.4, 0.6)))
record("credit_costs", status ~ ., credit, parms = list(loss = rbind(c(0, 5), c(1, 0))))
record("ames", sale_price ~ neighborhood + living_area + year_built, read("ames"))

# For rates, also the pruning table with five fixed folds.
record_rates <- function(name, formula, data, method) {
  fit <- rpart(formula, data, method = method, control = rpart.control(
    cp = 0, xval = seq_len(nrow(data)) %% 5 + 1, maxdepth = 4, minsplit = 60,
    minbucket = 20, maxcompete = 0))
  write_leaves(name, predict(fit, data))
  write.csv(signif(fit$cptable, 10), paste0(name, "_pruning.csv"), row.names = FALSE)
}

cancer <- read("breast_cancer")
record_rates("cancer_survival", survival::Surv(days, event) ~ ., cancer, "exp")
# A credit record's years in its job stand in for a count, and its age for an exposure.
# rpart leaves exposure out of its surrogates, so this fit has no gaps.
record_rates("credit_poisson", cbind(age, seniority) ~ ., na.omit(credit), "poisson")
