"""The three stages put together: in this process, or behind a gateway."""

from ..core.stages import Filters, Selection
from .answers import Answer, Query, SearchService
from .client import GatewayClient
from .pipeline import Pipeline

__all__ = ["Answer", "Filters", "GatewayClient", "Pipeline", "Query", "SearchService", "Selection"]
