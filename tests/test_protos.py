import subprocess
import sys

from support import ROOT, require

PROTOS = ROOT / "protos"


def stubs_in(folder):
    return {path.name: path.read_text() for path in folder.glob("shopglot/v1/*_pb2*")}


def test_the_contracts_are_clean_under_buf_lint():
    done = subprocess.run([require("buf"), "lint"], cwd=PROTOS, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_stubs_are_not_stale(tmp_path):
    outputs = [f"--{kind}_out={tmp_path}" for kind in ("python", "pyi", "grpc_python")]
    contracts = sorted(PROTOS.glob("shopglot/v1/*.proto"))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}"]
    subprocess.run([*protoc, *outputs, *contracts], check=True)
    assert stubs_in(PROTOS) == stubs_in(tmp_path), "run `make stubs`"
