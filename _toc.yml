format: jb-book
root: book/index
parts:
  - caption: The method
    numbered: 1
    chapters:
      - file: book/chapters/first-tree
      - file: book/chapters/gini
      - file: book/chapters/regression-loss
      - file: book/chapters/weights-priors-costs
      - file: book/chapters/twoing
      - file: book/chapters/one-sweep
      - file: book/chapters/categories
      - file: book/chapters/surrogates
      - file: book/chapters/missing-values
      - file: book/chapters/growing
      - file: book/chapters/pruning
      - file: book/chapters/choosing-the-size
      - file: book/chapters/importance
  - caption: Beyond
    numbered: 1
    chapters:
      - file: book/chapters/shrinkage
      - file: book/chapters/many-levels
      - file: book/chapters/copied-rows
      - file: book/chapters/counts-and-lifetimes
      - file: book/chapters/constraints
      - file: book/chapters/several-targets
      - file: book/chapters/adding-a-criterion
      - file: book/chapters/shapley-values
      - file: book/chapters/beyond-one-tree
      - file: book/chapters/forests
  - caption: The engine
    numbered: 1
    chapters:
      - file: book/chapters/tree-in-arrays
      - file: book/chapters/sorting-once
      - file: book/chapters/screens
      - file: book/chapters/counting
      - file: book/chapters/medians
      - file: book/chapters/searching-a-node
      - file: book/chapters/placing-rows
      - file: book/chapters/growing-at-scale
      - file: book/chapters/pruning-in-one-pass
      - file: book/chapters/predicting
  - caption: Guide
    chapters:
      - file: book/guide/quick-start
      - file: book/guide/tables
      - file: book/guide/credit
      - file: book/guide/recipes
      - file: book/guide/insurance
      - file: book/guide/survival
      - file: book/guide/builder
      - file: book/guide/scikit-learn-and-rpart
      - file: book/guide/scaling
  - caption: Reference
    chapters:
      - file: book/reference/api
      - file: book/reference/benchmarks
      - file: book/reference/limits
      - file: book/reference/sql
      - file: book/reference/model-format
      - file: book/reference/notation
      - file: book/reference/glossary
      - file: book/reference/sources
