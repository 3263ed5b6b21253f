"""The search stage, over gRPC."""

from collections.abc import Sequence

from shopglot.v1 import search_pb2 as messages
from shopglot.v1.search_pb2_grpc import SearchServiceStub

from ...core.stages import Hits, Reply, SearchTask
from ..stage_client import StageClient
from ..wire import write_groups, write_selection


class SearchClient(StageClient):
    def __init__(self, address: str) -> None:
        super().__init__("search", address, SearchServiceStub)

    def run(self, tasks: Sequence[SearchTask], deadline: float | None = None) -> Reply[Hits]:
        request = messages.RetrieveRequest(
            tasks=[
                {
                    "text": text,
                    "groups": write_groups(groups),
                    "with_titles": titles,
                    "explain": explain,
                    "typed": typed,
                    "selection": write_selection(selection) if selection else None,
                }
                for text, groups, titles, explain, typed, selection in tasks
            ]
        )
        response = self._call("Retrieve", request, deadline)
        hits = [
            Hits(
                tuple(found.product_ids),
                tuple(found.titles),
                tuple(found.notes),
                tuple(found.scores) if task.selection else (),
            )
            for task, found in zip(tasks, response.hits, strict=True)
        ]
        return Reply(hits, response.fingerprint)
