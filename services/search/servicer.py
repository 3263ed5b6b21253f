"""The search stage's gRPC face."""

from shopglot.v1 import search_pb2 as messages
from shopglot.v1.search_pb2_grpc import add_SearchServiceServicer_to_server

from ...core.stages import Hits, SearchTask
from ..server import Context, Server, handler
from ..stage_server import StageServicer
from ..wire import read_groups, read_selection


class SearchServicer(StageServicer[SearchTask, Hits]):
    name = "search"

    def register(self, server: Server) -> None:
        super().register(server)
        server.add("SearchService", add_SearchServiceServicer_to_server, self)

    @handler
    async def Retrieve(
        self, request: messages.RetrieveRequest, context: Context
    ) -> messages.RetrieveResponse:
        tasks = [
            SearchTask(
                task.text,
                read_groups(task.groups),
                task.with_titles,
                task.explain,
                task.typed,
                read_selection(task.selection).checked() if task.HasField("selection") else None,
            )
            for task in request.tasks
        ]
        reply = await self._run(tasks, context)
        hits = [
            {"product_ids": ids, "titles": titles, "notes": notes, "scores": scores or None}
            for ids, titles, notes, scores in reply.results
        ]
        return messages.RetrieveResponse(hits=hits, fingerprint=reply.fingerprint)
