# German to French with no German-French pair: each language has another half of the messages of
# pretix (https://pretix.eu, Apache-2.0). First: python -m benchmarks.derive ../shared/data
data_dir: work/derived

source: de
target: fr

train:
  german: {file: half.en-de.tsv, languages: [en, de], align: true}
  french: {file: half.en-fr.tsv, languages: [en, fr], align: true}
dev: dev.de-fr.tsv
test: test.de-fr.tsv

systems:
  copy: {type: external, command: cat}
  pivot: {type: pivot}
  multilingual: {type: multilingual}
  zero-shot: {type: multilingual, bridge: false}
