"""Run by fairseq's Python: a program that ends when its standard input does.

The parent holds that pipe open, so no training outlives it, however it is killed.
"""

import os
import runpy
import sys
import threading


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_input, daemon=True).start()
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
