"""Each module is the command of its name: a function so named, or a Typer `app` of several."""
