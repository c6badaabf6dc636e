"""What goes wrong with text in translation: a corpus to train on, and checks of any system."""

from tests import toy

DEV = toy.pairs(30, seed=2)
# Each of these is a word of both languages, and has a translation.
AWKWARD = {
    "&": "&",
    "<": "<",
    "|": "|",
    "[": "[",
    "|||": "|||",
    "<s>": "<s>",
    "<unk>": "<unk>",
    "▁": "▁",
    "kitab": "किताबें",
    "nam": "น้ำ",
    "kaffee": "cafe\u0301",
    "will": "می\u200cخواهم",
    "qm": "m²",
    "halb": "½",
    "ruf": "！",
}


def with_word(pair, source, target):
    return f"{pair[0][:-1]} {source} .", f"{pair[1][:-1]} {target} ."


def write_corpus(folder):
    odd = zip(toy.pairs(600, seed=3), list(AWKWARD.items()) * 40, strict=True)
    toy.write_tsv(folder / "lines.tsv", [*toy.pairs(1500), *(with_word(p, *w) for p, w in odd)])
    toy.write_tsv(folder / "dev.tsv", DEV)


def _missing(system, words):
    outputs = system.translate([with_word(DEV[0], word, "")[0] for word in words])
    return [new for new, out in zip(words.values(), outputs, strict=True) if new not in out.split()]


def awkward_words_are_learnt_and_translated_whole(system):
    assert _missing(system, AWKWARD) == []


def what_was_never_seen_reaches_the_output(system):
    spans = ["<b>", "%(n)s", "{0}", "https://a.org/b", "1,234", "7", "🙂", "Łódź", "x²", "Salome"]
    assert _missing(system, {span: span for span in spans}) == []


def empty_lines_stay_and_nothing_is_cut_off_long_ones(system):
    source = DEV[1][0]
    lines = [source, "", " ", " ".join([source] * 500), "Zork " * 2000, "\u00ad", "\u0301"]
    one, *outputs = system.translate(lines)
    assert outputs[:3] == ["", "", " ".join([one] * 500)]
    assert outputs[3].count("Zork") == 2000
    assert outputs[4:] == lines[-2:]


def capitals_are_translated_into_capitals(system):
    plain, loud = system.translate([DEV[2][0], DEV[2][0].upper()])
    assert loud == plain.upper()


def tags_keep_their_words(system):
    hits = 0
    for source, _ in DEV:
        words = source[:-1].split()
        verb = next(word for word in words if word in toy.VERBS)
        (output,) = system.translate([source.replace(verb, f"<b>{verb}</b>")])
        hits += f" <b>{toy.LEXICON[verb]}</b> " in output
    assert hits > len(DEV) / 2


CHECKS = [
    tags_keep_their_words,
    awkward_words_are_learnt_and_translated_whole,
    what_was_never_seen_reaches_the_output,
    empty_lines_stay_and_nothing_is_cut_off_long_ones,
    capitals_are_translated_into_capitals,
]
