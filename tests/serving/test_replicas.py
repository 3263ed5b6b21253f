import sys

from serving.servers import load, until

TEXTS = ["silla de ofisina", "lampara de pie", "reloj"]
# The real command, but for one name, whose addresses come from a file.
WITH_HOSTS_FILE = """
import os, pathlib, socket
from shopglot.cli.main import main

real = socket.getaddrinfo

def resolve(host, *rest, **options):
    listed = pathlib.Path(os.environ["HOSTS"]).read_text().split()
    hosts = listed if host == "translator.test" else [host]
    return [entry for host in hosts for entry in real(host, *rest, **options)]

socket.getaddrinfo = resolve
main()
"""


def translators(served):
    return served.metric("stage_replicas", stage="translator")


def test_listed_replicas_share_the_work_and_either_may_go(servers, stages):
    logging = {"SHOPGLOT_LOG_REQUESTS": "1"}
    first, second = servers.stage("translator"), servers.stage("translator")
    listed = f"{first.ready().address}, {second.ready().address}"
    served = servers.gateway(stages | {"translator": listed}, env=logging)
    usage = served.client.describe().usage
    assert len({report.instance for report in usage if report.service == "translator"}) == 2
    with load(served.address, TEXTS):
        until(lambda: all(replica.log_text().count('"batch"') > 10 for replica in (first, second)))
        first.process.terminate()
        assert first.process.wait(30) == 0
        until(lambda: translators(served) == 1)
        first.start()
        until(lambda: translators(served) == 2)
        second.kill()


def test_a_new_address_of_a_name_is_found_and_an_old_one_drains(servers, stages, tmp_path):
    hosts = tmp_path / "hosts"
    hosts.write_text("127.0.0.2")
    first = servers.stage("translator", host="127.0.0.2")
    second = servers.stage("translator", host="127.0.0.3", port=first.port)
    served = servers.gateway(
        stages | {"translator": f"translator.test:{first.port}"},
        env={"HOSTS": hosts},
        program=(sys.executable, "-P", "-c", WITH_HOSTS_FILE),
    )
    second.ready()
    assert translators(served) == 1
    hosts.write_text("127.0.0.2 127.0.0.3")
    until(lambda: translators(served) == 2, seconds=30)
    with load(served.address, TEXTS):
        hosts.write_text("127.0.0.3")
        first.process.terminate()
        assert first.process.wait(30) == 0
