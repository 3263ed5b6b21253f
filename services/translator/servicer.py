"""The translator's gRPC face."""

from shopglot.v1 import translator_pb2 as messages
from shopglot.v1.translator_pb2_grpc import add_TranslatorServiceServicer_to_server

from ...core.stages import Translation, TranslationTask
from ..server import Context, Server, handler
from ..stage_server import StageServicer
from ..wire import read_tokens, write_groups


class TranslatorServicer(StageServicer[TranslationTask, Translation]):
    name = "translator"

    def register(self, server: Server) -> None:
        super().register(server)
        server.add("TranslatorService", add_TranslatorServiceServicer_to_server, self)

    @handler
    async def Translate(
        self, request: messages.TranslateRequest, context: Context
    ) -> messages.TranslateResponse:
        tasks = [
            TranslationTask(
                read_tokens(task.tokens), task.model, task.phrases, task.beam, task.explain
            )
            for task in request.tasks
        ]
        reply = await self._run(tasks, context)
        translations = [
            {"text": text, "groups": write_groups(groups), "model_tokens": tokens, "notes": notes}
            for text, groups, tokens, notes in reply.results
        ]
        return messages.TranslateResponse(translations=translations, fingerprint=reply.fingerprint)
