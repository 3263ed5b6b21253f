"""Errors whose message is written for the user and is safe to send to a client."""


class ShopglotError(Exception):
    """Something went wrong that one line can explain."""


class InputError(ShopglotError):
    """A query, file or option is at fault."""


class UnavailableError(ShopglotError):
    """A service could not be reached."""


class DeadlineError(UnavailableError):
    """The answer did not come in time."""


class OverloadedError(UnavailableError):
    """A service has more work than it accepts."""
