import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtsteps.corpus.entries import Entry
from mtsteps.systems.glossary import WithGlossary
from mtsteps.systems.lines import SentenceTranslator
from mtsteps.systems.stored import Alternative
from mtsteps.text.protect import SLOT

TERMS = {
    "order": "commande",
    "order form": "bon de commande",
    "IT": "informatique",
    "Gift": "Cadeau",
}
TERMS |= {
    "Windows 11": "Fenêtres 11",
    "phone": "iPhone",
    "注文": "ordre",
    "Prof. Dr. Müller": "le docteur M.",
}


class Stubborn(SentenceTranslator):
    """Keeps only the slots; its second choice for `order it` has the term."""

    def translate_sentences(self, sentences):
        return [" ".join([*SLOT.findall(s.text), "bla"]) for s in sentences]

    def list_sentences(self, sentences, size):
        for sentence, best in zip(sentences, self.translate_sentences(sentences), strict=True):
            texts = [best, *["la commande"] * (sentence.text == "order it")]
            yield [Alternative(text, -i, {}) for i, text in enumerate(texts)]

    def trace_sentences(self, sentences):
        return [[] for _ in sentences]


SYSTEM = WithGlossary(
    Stubborn({"type": "phrase", "source": "en", "target": "fr"}),
    [Entry(source, target, []) for source, target in TERMS.items()],
)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("order it", "la commande"),
        ("an order form, an order", "bon de commande commande bla"),
        ("Order an order", "Commande commande bla"),
        ("Phone me", "iPhone bla"),
        ("a gift", "cadeau bla"),
        ("it is IT", "informatique bla"),
        ("AN OLD ORDER", "COMMANDE BLA"),
        ("get Windows 11", "Fenêtres 11 bla"),
        ("ask Prof. Dr. Müller", "le docteur M. bla"),
        ("an order\xa0form by Prof. Dr. Mu\u0308ller", "bon de commande le docteur M. bla"),
        ("in ASP.NET now", "bla"),
        ("この注文は", "Ordre bla"),
        ("borders, orders and order_id", "order_id bla"),
        ("see {order} at http://a.org/order", "{order} http://a.org/order bla"),
        ("\ue000 an order", "\ue000 commande bla"),
    ],
)
def test_terms(source, output):
    assert SYSTEM.translate([source]) == [output]


@given(st.lists(st.sampled_from([*TERMS, "x", "<b>", "%s", "12", ".", "\ue001"]), max_size=25))
def test_every_term_and_span_comes_out(words):
    (output,) = SYSTEM.translate([" ".join(words)])
    for word in set(words) - {"x", "."}:
        assert output.lower().count(TERMS.get(word, word).lower()) >= words.count(word)


def test_a_german_noun_is_not_the_verb():
    german = Stubborn({"type": "phrase", "source": "de", "target": "en"})
    system = WithGlossary(german, [Entry("Essen", "food", [])])
    assert system.translate(["wir essen", "das Essen"]) == ["bla", "food bla"]
