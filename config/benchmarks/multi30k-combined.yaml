# Systems made of systems, on Multi30k, German to English (Elliott et al. 2016).
# First, for the glossary: python -m benchmarks.derive ../shared/data
source: de
target: en

train:
  captions: {source: ../shared/data/corpora/multi30k/train.de.gz, target: ../shared/data/corpora/multi30k/train.en.gz}
dev: {source: ../shared/data/corpora/multi30k/dev.de, target: ../shared/data/corpora/multi30k/dev.en}
test:
  test: {source: ../shared/data/corpora/multi30k/test.de, target: ../shared/data/corpora/multi30k/test.en}

systems:
  phrase: {type: phrase}
  nmt: {type: transformer}
  nmt-2: {type: transformer, seed: 2}
  reverse: {type: transformer, languages: [en, de], epochs: 6}
  ensemble: {type: ensemble, of: [nmt, nmt-2]}
  reranked: {type: rerank, of: [phrase], with: [ensemble, reverse]}
  student: {type: transformer, distil: nmt, encoder_layers: 2, epochs: 22, dropout: 0.1}
  phrase-terms: {type: phrase, glossary: work/derived/terms.tsv}
  nmt-terms: {type: transformer, glossary: work/derived/terms.tsv}
