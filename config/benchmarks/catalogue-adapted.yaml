# From Europarl (Koehn 2005) to the French messages of pretix (https://pretix.eu, Apache-2.0).
source: en
target: fr

train:
  europarl: {source: ../shared/data/corpora/europarl-en-fr/train.en.xz, target: ../shared/data/corpora/europarl-en-fr/train.fr.xz}
  pretix:
    file: pypi:pretix==2026.10.1
    member: pretix/locale/fr/LC_MESSAGES/*.po
    sha256: "10473aaf7f5b96cdb7839e366769a50dac41ea1d54794d7dcab1b2a8585e8518"
    align: true
dev: {from: [pretix], holdout: 400}
test:
  test: {from: [pretix], holdout: 500}

systems:
  nmt-alone: {type: transformer, train: [pretix]}
  nmt-parent: {type: transformer, train: [europarl], size: small, epochs: 1, batch_tokens: 2000}
  nmt-adapted: {type: transformer, continue_from: nmt-parent}
  smt-alone: {type: phrase, train: [pretix]}
  smt-parent: {type: phrase, train: [europarl]}
  smt-adapted: {type: phrase, continue_from: smt-parent}
