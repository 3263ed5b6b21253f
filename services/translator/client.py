"""The translator stage, over gRPC."""

from collections.abc import Sequence

from shopglot.v1 import translator_pb2 as messages
from shopglot.v1.translator_pb2_grpc import TranslatorServiceStub

from ...core.stages import Reply, Translation, TranslationTask
from ..stage_client import StageClient
from ..wire import read_groups, write_tokens


class TranslatorClient(StageClient):
    def __init__(self, address: str) -> None:
        super().__init__("translator", address, TranslatorServiceStub)

    def run(
        self, tasks: Sequence[TranslationTask], deadline: float | None = None
    ) -> Reply[Translation]:
        request = messages.TranslateRequest(
            tasks=[
                {
                    "tokens": write_tokens(tokens),
                    "model": model,
                    "phrases": phrases,
                    "beam": beam,
                    "explain": explain,
                }
                for tokens, model, phrases, beam, explain in tasks
            ]
        )
        response = self._call("Translate", request, deadline)
        translations = [
            Translation(
                found.text, read_groups(found.groups), found.model_tokens, tuple(found.notes)
            )
            for found in response.translations
        ]
        return Reply(translations, response.fingerprint)
