from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import options
from ..console import needing_extra, note, show_logs


def study(
    name: Annotated[
        str,
        Argument(
            help="bpe-sweep, corrector, correlation, architectures, copy-task, char-vocabulary"
            " or noise-types."
        ),
    ],
    data: Annotated[
        Path | None, Option(metavar="DIR", help="The public data; copy-task needs none.")
    ] = None,
    out: Annotated[
        Path, Option(metavar="DIR", help="For reports and models, which studies share.")
    ] = Path("runs/studies"),
    recipe: Annotated[str, Option(metavar="small|paper|FILE", help="The scale.")] = "small",
    settings: options.Overrides = None,
    written: options.Written = Path("data"),
    jobs: Annotated[
        int | None, Option(min=1, help="Training runs at once.  [default: one a core]")
    ] = None,
    device: Annotated[options.DeviceName, Option(help="For training.")] = "auto",
) -> None:
    """Rerun one of the papers' experiments. Run it again after a kill, and it resumes."""
    from ...core.reporting.hardware import usable_cores

    with needing_extra("study"):
        import torch  # noqa: F401 (its absence should show now, and not in a worker)

        from ...experiments.studies.findings import REPORT_FILE
        from ...experiments.studies.registry import run_study, study_recipe
        from ...experiments.studies.workspace import Workspace

        loaded = study_recipe(name, recipe, options.overrides_of(settings))
    show_logs()
    findings = run_study(
        name, Workspace(out, data, written, jobs or usable_cores(), device), loaded
    )
    print(findings.markdown())
    note(f"Wrote {out / name / REPORT_FILE}")
