"""Train the systems in `format1/` and record their outputs in `format1/expected.json`.

The committed systems were made by the released code, at commit d57b8c9, and must not be replaced.
To add one, export that commit to RELEASED and run this in an empty directory:

    PYTHONPATH=RELEASED python make_format1.py OUTPUT_DIRECTORY
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

import mtsteps
from tests import toy

TO_FRENCH = str.maketrans("lmnrsvLMNRSV", "cfhjwzCFHJWZ")
TO_DIALECT = str.maketrans("bdgkptBDGKPT", "qxyñçßQXYÑÇS")
TO_HAN = str.maketrans("bdgkptaeiou.", "山川日月木火水金土人口。", " ")

SMT = {"tuning_iterations": 1, "lm_order": 3, "word_classes": 0, "monolingual": []}
SMT |= {"train": ["lines"], "train_size": 120}
NETWORK = {"width": 32, "encoder_layers": 1, "decoder_layers": 1, "vocabulary_size": 600}
NETWORK |= {"steps": 900, "batch_tokens": 400, "precision": "fp32", "train": ["lines"]}
SYSTEMS = {
    "dictionary": {"type": "dictionary", "dictionary": "entries.txt", "train": ["lines"]},
    "example": {"type": "example", "train": ["lines"], "train_size": 120},
    "word": SMT | {"type": "word"},
    "phrase": SMT
    | {"type": "phrase", "word_classes": 8, "monolingual": ["news"], "arpa": "unigrams.arpa"}
    | {"glossary": "terms.csv"},
    "phrase-segmented": SMT | {"type": "phrase", "languages": ["zh", "en"], "train": ["han"]},
    "hierarchical": SMT | {"type": "hierarchical", "train_size": 60},
    "syntax": SMT | {"type": "syntax", "train_size": 60},
    "transformer": NETWORK | {"type": "transformer", "glossary": "terms.csv"},
    # Over 100 target words, so that the shortlist has translations besides its common subwords.
    "transformer-shortlist": NETWORK
    | {"type": "transformer", "train": ["lines", "dialect"], "vocabulary_size": 900, "steps": 1800},
    "rnn-lstm": NETWORK | {"type": "rnn"},
    "rnn-gru": NETWORK | {"type": "rnn", "cell": "gru", "attention": "additive"},
    "rnn-elman": NETWORK
    | {"type": "rnn", "cell": "rnn", "attention": "none", "bidirectional": False},
    "multilingual": NETWORK | {"type": "multilingual", "train": ["lines", "french"], "steps": 1800},
    "ensemble": {"type": "ensemble", "of": ["transformer", "rnn-lstm"]},
    "rerank": {"type": "rerank", "of": ["word"], "with": ["transformer"], "beam": 5},
    "pivot": {"type": "pivot", "languages": ["de", "fr"], "of": ["word", "dictionary"]},
}
CONFIG = {
    "source": "de",
    "target": "en",
    "train": {
        "lines": "lines.tsv",
        "dialect": "dialect.tsv",
        "french": {"file": "french.tsv", "languages": ["fr", "en"]},
        "han": {"file": "han.tsv", "languages": ["zh", "en"]},
    },
    "monolingual": {"news": "news.txt"},
    "dev": "dev.tsv",
    "test": {},
    "clean": False,
    "systems": SYSTEMS,
}


def make_dialect_pairs(count, seed):
    return [(s.translate(TO_DIALECT), t.translate(TO_FRENCH)) for s, t in toy.pairs(count, seed)]


def write_corpora():
    toy.write_tsv("dialect.tsv", make_dialect_pairs(1000, seed=7))
    toy.write_tsv("lines.tsv", toy.pairs(1500))
    toy.write_tsv("dev.tsv", toy.pairs(30, seed=2))
    toy.write_tsv("french.tsv", [(t.translate(TO_FRENCH), t) for _, t in toy.pairs(1500, seed=4)])
    toy.write_tsv("han.tsv", [(s.lower().translate(TO_HAN), t) for s, t in toy.pairs(600, seed=5)])
    toy.write_tsv("news.txt", [(target,) for _, target in toy.pairs(50, seed=6)])
    Path("entries.txt").write_text(f"ship -> Schiff near {toy.NOUNS[0]}\nship -> versenden\n")
    Path("terms.csv").write_text(f"de,en\n{toy.NOUNS[1]},quux\n")
    unigrams = [f"-2 {word}" for word in [".", *toy.LEXICON.values()]]
    arpa_lines = ["\\data\\", f"ngram 1={len(unigrams)}", "\\1-grams:", *unigrams, "\\end\\\n"]
    Path("unigrams.arpa").write_text("\n".join(arpa_lines))


def make_sources(language):
    sources = [source for source, _ in toy.pairs(5, seed=9)]
    if language == "zh":
        return [source.lower().translate(TO_HAN) for source in sources]
    if language == "en":
        return [target for _, target in toy.pairs(5, seed=9)]
    noun, term, verb = *toy.NOUNS[:2], toy.VERBS[0]
    return [
        *sources,
        sources[0].upper(),
        f"{noun.capitalize()} {verb} {term}.",
        f"{noun.capitalize()} <b>{verb}</b> Zork %(count)s ship.",
        f"{noun.capitalize()}{toy.NOUNS[2]} {verb} {toy.NOUNS[3]}n.",  # a compound, an inflection
    ]


def record_outputs(directory, **options):
    system = mtsteps.load(directory, threads=1, **options)
    sources = make_sources(system.languages.source)
    if directory.name == "transformer-shortlist":
        sources += [source for source, _ in make_dialect_pairs(5, seed=9)]
    translations = system.translate(sources)
    outputs = {"system": directory.name, "options": options, "sources": sources}
    outputs["translations"] = translations
    outputs["best_scores"] = [round(best.score, 4) for (best,) in system.n_best(sources, 1)]
    if system.is_neural:
        outputs["log_probabilities"] = [round(x, 4) for x in system.score(sources, translations)]
    return outputs


def main(output_directory):
    write_corpora()
    Path("config.yaml").write_text(yaml.safe_dump(CONFIG, sort_keys=False))
    options = ["results/systems", "--set-threads", "train_nmt=1", "--configfile", "config.yaml"]
    subprocess.run([sys.executable, "-m", "mtsteps", "run", *options], check=True)
    for name in SYSTEMS:
        shutil.copytree(Path("results/systems", name), output_directory / name)
    cases = {name: record_outputs(output_directory / name) for name in SYSTEMS}
    multilingual = output_directory / "multilingual"
    cases["multilingual-to-french"] = record_outputs(multilingual, source="en", target="fr")
    text = json.dumps(cases, indent=1, ensure_ascii=False)
    (output_directory / "expected.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
