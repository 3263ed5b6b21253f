"""The ordinary stack, a process for each role: threaded gRPC, one call per query per stage.

Each role imports only what it needs, so that its memory is its own.
"""

import gc
import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

from shopglot.v1.gateway_pb2 import Answer, SearchRequest, SearchResponse

from .peer_processes import LOOPBACK, announce_and_wait

WORDS_FILE, IDS_FILE, INDEX_FOLDER = "words.json", "ids.json", "bm25s"
STAGES = ("corrector", "translator", "search")

_WORKERS = 2
_GATEWAY_THREADS = 64
_STAGE_THREADS = 2 * _WORKERS  # enough that no worker waits, and few to contend for the GIL
_SERVICE, _METHOD = "shopglot.v1.GatewayService", "Search"
_TIMEOUT = 60.0

Step = Callable[[Answer], None]  # fills in its part of the answer


def corrector(prepared: str) -> Step:
    from .symspell_peer import SymSpellPeer

    speller = SymSpellPeer(json.loads(Path(prepared, WORDS_FILE).read_bytes()))

    def step(answer: Answer) -> None:
        answer.corrected = speller.correct(answer.query)

    return step


def translator(folder: str) -> Step:
    from .plain_model import PlainModel

    model = PlainModel(Path(folder), workers=_WORKERS)

    def step(answer: Answer) -> None:
        [answer.translation] = model.translate([answer.corrected])

    return step


def search(prepared: str) -> Step:
    from ...services.search.analysis import Analyzer
    from .bm25s_peer import Bm25sPeer

    analyzer, index = Analyzer("en"), Bm25sPeer.load(Path(prepared, INDEX_FOLDER))
    ids = json.loads(Path(prepared, IDS_FILE).read_bytes())
    index.top([["compile"]])

    def step(answer: Answer) -> None:
        if words := analyzer.terms(answer.translation).words:
            products, scores = index.top([words])
            answer.product_ids.extend(ids[product] for product in products[scores > 0].tolist())

    return step


def gateway(*addresses: str) -> Callable[[SearchRequest], SearchResponse]:
    calls = [
        grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]).unary_unary(
            f"/{_SERVICE}/{_METHOD}", Answer.SerializeToString, Answer.FromString
        )
        for address in addresses
    ]

    def respond(request: SearchRequest) -> SearchResponse:
        answer = Answer(query=request.query.text)
        for call in calls:
            answer = call(answer, timeout=_TIMEOUT)
        return SearchResponse(answer=answer)

    return respond


def search_handler(respond: Callable[[bytes, object], object]) -> grpc.GenericRpcHandler:
    """Under the name of our gateway's Search, so that the same generator can call it."""
    return grpc.method_handlers_generic_handler(
        _SERVICE, {_METHOD: grpc.unary_unary_rpc_method_handler(respond)}
    )


def serve_threaded(respond: Callable[[bytes], bytes], threads: int) -> None:
    handler = search_handler(lambda request, _: respond(request))
    server = grpc.server(ThreadPoolExecutor(threads), [handler])
    port = server.add_insecure_port(f"{LOOPBACK}:0")
    server.start()
    gc.freeze()  # as our own servers do
    announce_and_wait(port)
    server.stop(0)


def main(role: str, *arguments: str) -> None:
    if role == "gateway":
        respond = gateway(*arguments)
        serve_threaded(
            lambda data: respond(SearchRequest.FromString(data)).SerializeToString(),
            _GATEWAY_THREADS,
        )
        return
    step = dict(zip(STAGES, (corrector, translator, search), strict=True))[role](*arguments)

    def advance(data: bytes) -> bytes:
        answer = Answer.FromString(data)
        step(answer)
        return answer.SerializeToString()

    serve_threaded(advance, _STAGE_THREADS)


if __name__ == "__main__":
    main(*sys.argv[1:])
