"""HTML pages that need no other file, and in which users' text stays text."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render_page(template: Path, **values: object) -> str:
    """Fill a template that extends "base.html", whose blocks are title, lead, content and script.

    Every value is escaped but a `Markup`, such as a chart. The page's policy forbids any request.
    """
    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template.name).render(values)
