"""The catalog exports that are recognised by their columns."""

from .esci import ESCI
from .feed import Feed
from .google import GOOGLE
from .plain import PLAIN
from .shopify import SHOPIFY
from .wands import WANDS

# The first that fits wins. PLAIN fits Google's feeds too, and some of Shopify's.
FEEDS = (SHOPIFY, GOOGLE, PLAIN, ESCI, WANDS)

__all__ = ["FEEDS", "PLAIN", "Feed"]
