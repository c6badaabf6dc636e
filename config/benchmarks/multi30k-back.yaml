# Back-translation: 5,000 pairs of Multi30k (Elliott et al. 2016), and the rest of its English alone.
# First: python -m benchmarks.derive ../shared/data
source: de
target: en

train:
  few: work/derived/few.tsv
monolingual:
  rest: work/derived/rest.en
dev: {source: ../shared/data/corpora/multi30k/dev.de, target: ../shared/data/corpora/multi30k/dev.en}
test:
  test: {source: ../shared/data/corpora/multi30k/test.de, target: ../shared/data/corpora/multi30k/test.en}

systems:
  nmt: {type: transformer}
  nmt-back: {type: transformer, back_translate: [rest]}
  smt: {type: phrase, monolingual: []}
  smt-back: {type: phrase, back_translate: [rest]}
