"""`shopglot models import`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .console import needing_extra, note, show_logs
from .options import Json


def import_model(
    source: Annotated[
        str,
        Argument(help="A CTranslate2 folder, a Hugging Face name or folder, or a fairseq .pt."),
    ],
    lang: Annotated[str, Option(help="The queries' language, such as pt.")],
    out: Annotated[Path, Option(metavar="DIR", help="The variant folder to write.")],
    to: Annotated[str, Option(help="The catalog's language.")] = "en",
    corrector: Annotated[
        bool, Option("--corrector", help="The model corrects spelling, and does not translate.")
    ] = False,
    alone: Annotated[
        bool, Option("--alone", help="Put no corrector or phrase table around the model.")
    ] = False,
    queries: Annotated[
        Path | None,
        Option(metavar="FILE", help="Queries to try it on, one a line.  [default: the demo's]"),
    ] = None,
    revision: Annotated[str | None, Option(help="A Hugging Face branch, tag or commit.")] = None,
    tokenizer: Annotated[
        str | None,
        Option(metavar="FILE", help="SentencePiece, tokenizer.json, BPE codes, or `words`."),
    ] = None,
    prompt: Annotated[str | None, Option(help="The model's input, with {query} in it.")] = None,
    source_tag: Annotated[str | None, Option(help="Tokens that start the input.")] = None,
    target_tag: Annotated[str | None, Option(help="Tokens that start the output.")] = None,
    end_token: Annotated[
        bool | None, Option("--end-token/--no-end-token", help="End the input with </s>.")
    ] = None,
    allow_pickle: Annotated[
        bool, Option("--allow-pickle", help="Load pickled weights, which can run code.")
    ] = False,
    fairseq_env: Annotated[
        Path | None,
        Option(metavar="DIR", help="fairseq's environment.  [default: that of `fairseq setup`]"),
    ] = None,
    fairseq_data: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where dict.*.txt lie.  [default: beside the checkpoint]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a variant of your own translator or corrector. Tags and prompts are read off it."""
    from ..training.importing.importer import import_model as run
    from ..training.importing.request import Request
    from ..training.importing.samples import sample_queries
    from .display import printable

    request = Request(
        source,
        source_language=lang,
        target_language=to,
        revision=revision,
        tokenizer=tokenizer,
        prompt=prompt,
        source_tag=source_tag,
        target_tag=target_tag,
        end_token=end_token,
        corrector=corrector,
        alone=alone,
        allow_pickle=allow_pickle,
        fairseq_data=fairseq_data,
        fairseq_env=fairseq_env,
    )
    show_logs()
    with needing_extra("convert"):
        manifest, variant, examples = run(request, out, sample_queries(lang, queries))
    fields = manifest.model_dump(mode="json")
    facts = {**fields["imported"], "licence": manifest.licence, **manifest.scores, **variant}
    if as_json:
        print(json.dumps({**facts, "examples": examples}, ensure_ascii=False))
    else:
        for key, value in facts.items():
            shown = " ".join(value) if isinstance(value, list) else str(value)
            print(printable(f"{key.replace('_', ' '):<24} {shown or '-'}"))
        for query, translation in examples.items():
            print(printable(f"{query} → {translation}"))
    if not any(examples.values()):
        note("the model gave no usable output: check its tokenizer, tags, prompt and --end-token")
    note(f"wrote {out}; use it with --variant {out} --lang {lang}")
