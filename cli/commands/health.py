from typing import Annotated

from typer import Argument


def health(
    address: Annotated[str, Argument(metavar="HOST:PORT", help="Any of the four servers.")],
) -> None:
    """Exit with 0 if a server reports SERVING."""
    from ...services.health import HealthClient

    with HealthClient(address) as client:
        client.check()
    print("SERVING")
