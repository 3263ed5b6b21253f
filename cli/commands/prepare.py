from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..console import needing_extra, note
from ..options import Written


def prepare(
    public: Annotated[Path, Argument(help="Training data: a folder like es-en/ a language.")],
    lang: Annotated[str, Option(help="The shoppers' language.")],
    out: Annotated[Path, Option(help="Where the corpus and the two counted models go.")],
    written: Written = Path("data"),
) -> None:
    """Build a language's training corpus, speller and phrase table."""
    with needing_extra("train"):
        from ...training.corpora import Corpora
        from ...training.phrases import write_phrase_table
        from ...training.sources import Sources
        from ...training.speller import write_english_speller, write_speller

    sources = Sources(lang, public, written)
    if lang == "en":
        write_english_speller(sources, out / "en-speller")
        return
    corpora = Corpora(sources)
    write_speller(corpora, out / f"{lang}-speller")
    write_phrase_table(corpora, out / f"{lang}-phrases")
    rows = corpora.write(out / "corpora" / lang)
    note(", ".join(f"{count} {name}" for name, count in rows.items()))
