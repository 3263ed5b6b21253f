import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from shopglot.assets import DEMO, MODELS
from shopglot.core.languages import language
from shopglot.core.lexicon import LEXICON_FILE, Lexicon
from shopglot.core.lines import HashedLines
from shopglot.core.query import render, tokenize
from shopglot.core.stages import CorrectionTask
from shopglot.core.tables import read_table
from shopglot.core.text import fold, normalise
from shopglot.services.corrector.error_model import ErrorModel
from shopglot.services.corrector.neighbours import Neighbours


@pytest.fixture(scope="module")
def correct(pipeline):
    def run(text, code, threshold=0.5):
        task = CorrectionTask(tokenize(text), (f"{code}-speller",), threshold)
        return render(pipeline.stages["corrector"].run([task]).results[0].tokens)

    return run


@pytest.mark.parametrize(
    ("code", "typed", "right"),
    [
        ("es", "zapatilas de corer nike 42", "zapatillas de correr nike 42"),
        ("es", "lampara de bano", "lámpara de baño"),
        ("es", "bentilador", "ventilador"),
        ("es", "sila", "silla"),
        ("es", "deposito de 100litros", "depósito de 100 litros"),
        ("es", "mesa+de+centro", "mesa de centro"),
        ("es", "colchon 1'35", "colchón 1,35"),
        ("es", "router tp link", "router tp-link"),
        ("es", "funda galaxy s 23", "funda galaxy s23"),
        ("fr", "echarpe en lainne", "écharpe en laine"),
        ("fr", "boucles doreilles", "boucles d'oreilles"),
        ("fr", "sac a dos", "sac à dos"),
        ("de", "kuehlschrank gruen", "kühlschrank grün"),
        ("de", "waschmaschiene", "waschmaschine"),
        ("de", "edelstahlkafeebecher", "edelstahlkaffeebecher"),
        ("en", "celing fan with lihgt", "ceiling fan with light"),
    ],
)
def test_corrections(correct, code, typed, right):
    assert correct(typed, code) == right


@pytest.mark.parametrize(
    ("code", "query"),
    [
        ("es", "ventilador brisaro bi160"),
        ("es", 'tornillo m6x30 1/2" 2027'),
        ("es", "funda xiaomi redmi note"),
        ("es", "bandejas ergonómicas"),
        ("es", "juguetes de 3 a 5 años"),
        ("fr", "chemise taille l homme"),
        ("de", "eichenholzschneidebrett"),
        ("en", "voltique case"),
    ],
)
def test_names_codes_and_new_compounds_are_left_alone(correct, code, query):
    assert correct(query, code) == query


def test_context_decides_between_two_words_one_slip_away(correct):
    assert correct("mesz de centro", "es") == "mesa de centro"
    assert correct("reloj de parex", "es") == "reloj de pared"
    assert correct("3 parex de calcetines", "es") == "3 pares de calcetines"


@pytest.mark.parametrize("code", ["es", "fr", "de", "en"])
def test_a_higher_threshold_changes_less_and_the_default_fixes_most(correct, code):
    pairs = read_table(DEMO / f"pairs_{code}.tsv", ["typed", "right"]).rows("typed", "right")
    pairs = [(normalise(typed), normalise(right)) for typed, right in pairs]
    wrong = [(typed, right) for typed, right in pairs if typed != right]
    fixed = [sum(correct(t, code, threshold) == r for t, r in wrong) for threshold in (0.5, 0.9999)]
    assert fixed[0] > max(fixed[1], 0.75 * len(wrong))
    assert sum(correct(right, code) != right for _, right in pairs) <= 0.03 * len(pairs)


def test_the_error_model_knows_keyboards_and_sounds():
    spanish, french = ErrorModel(language("es")), ErrorModel(language("fr"))
    assert spanish.cost("mesz", "mesa") < spanish.cost("mesp", "mesa")
    assert spanish.cost("siya", "silla") < spanish.cost("sipa", "silla")
    assert spanish.cost("lampara", "lámpara") < spanish.cost("lampára", "lámpara")
    assert french.cost("robz", "robe") < spanish.cost("robz", "robe")


@pytest.fixture(scope="module")
def spanish():
    lexicon = Lexicon(MODELS / "es-speller" / LEXICON_FILE)
    lexicon.words = HashedLines("\n".join(list(lexicon.words)[::20]).encode())
    return Neighbours(lexicon), {word: fold(word) for word in lexicon.words}


@given(st.text("aacdeeilmnoorst", min_size=1, max_size=9), st.integers(1, 3))
def test_signatures_lose_no_neighbour(spanish, typed, edits):
    neighbours, words = spanish
    near = {word for word, folded in words.items() if OSA.distance(typed, folded) <= edits}
    assert {word for word, _ in neighbours.within(typed, edits)} == near


@given(st.integers(0), st.integers(0), st.sampled_from("aez語"))
def test_a_word_is_found_after_any_one_edit(spanish, number, place, letter):
    neighbours, words = spanish
    word, folded = list(words.items())[number * 997 % len(words)]
    head, tail = folded[: place % len(folded)], folded[place % len(folded) :]
    for typed in (
        letter + tail,
        letter + tail[1:],
        tail[1:],
        tail[1::-1] + tail[2:],
        tail + letter,
    ):
        assert word in dict(neighbours.within(head + typed, 1))
