from typing import Annotated

from typer import Argument

from ...core.errors import UnavailableError


def health(
    address: Annotated[str, Argument(metavar="HOST:PORT", help="Any of the four servers.")],
) -> None:
    """Exit with 0 if a server reports SERVING."""
    from ...services.health import is_serving

    if not is_serving(address):
        raise UnavailableError(f"nothing is serving at {address}")
    print("SERVING")
