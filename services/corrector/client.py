"""The corrector stage, over gRPC."""

from collections.abc import Sequence

from shopglot.v1 import corrector_pb2 as messages
from shopglot.v1.corrector_pb2_grpc import CorrectorServiceStub

from ...core.stages import Correction, CorrectionTask, Reply
from ..stage_client import StageClient
from ..wire import read_tokens, write_tokens


class CorrectorClient(StageClient):
    def __init__(self, address: str) -> None:
        super().__init__("corrector", address, CorrectorServiceStub)

    def run(
        self, tasks: Sequence[CorrectionTask], deadline: float | None = None
    ) -> Reply[Correction]:
        request = messages.CorrectRequest(
            tasks=[
                {
                    "tokens": write_tokens(tokens),
                    "models": models,
                    "threshold": threshold,
                    "explain": explain,
                }
                for tokens, models, threshold, explain in tasks
            ]
        )
        response = self._call("Correct", request, deadline)
        corrections = [
            Correction(read_tokens(found.tokens), found.language, tuple(found.notes))
            for found in response.corrections
        ]
        return Reply(corrections, response.fingerprint)
