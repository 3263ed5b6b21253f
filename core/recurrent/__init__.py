"""The second runtime, for the architectures that CTranslate2 cannot run."""

from importlib.util import find_spec

from ..errors import InputError

ENCODER_FILE = "encoder.onnx"
DECODER_FILE = "decoder.onnx"


def need_packages(*packages: str) -> None:
    if missing := [package for package in packages if not find_spec(package)]:
        raise InputError(
            f"a recurrent model needs {missing[0]}: install the extra, as in pip install"
            " '.[recurrent]'"
        )
