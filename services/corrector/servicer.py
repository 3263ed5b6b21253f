"""The corrector's gRPC face."""

from shopglot.v1 import corrector_pb2 as messages
from shopglot.v1.corrector_pb2_grpc import add_CorrectorServiceServicer_to_server

from ...core.errors import InputError
from ...core.stages import Correction, CorrectionTask
from ..server import Context, Server, handler
from ..stage_server import StageServicer
from ..wire import read_tokens, write_tokens


class CorrectorServicer(StageServicer[CorrectionTask, Correction]):
    name = "corrector"

    def register(self, server: Server) -> None:
        super().register(server)
        server.add("CorrectorService", add_CorrectorServiceServicer_to_server, self)

    @handler
    async def Correct(
        self, request: messages.CorrectRequest, context: Context
    ) -> messages.CorrectResponse:
        tasks = [
            CorrectionTask(
                read_tokens(task.tokens), tuple(task.models), task.threshold, task.explain
            )
            for task in request.tasks
        ]
        if not all(task.models for task in tasks):
            raise InputError("a task names no model")
        reply = await self._run(tasks, context)
        corrections = [
            {"tokens": write_tokens(tokens), "language": language, "notes": notes}
            for tokens, language, notes in reply.results
        ]
        return messages.CorrectResponse(corrections=corrections, fingerprint=reply.fingerprint)
