"""`buckram` and `python -m buckram`: hands the process over to the program in the package."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    program = str(Path(__file__).with_name("bin") / "buckram")
    if sys.platform == "win32":
        # There exec returns at once. The console sends Ctrl-C to the program too, which decides.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([f"{program}.exe", *sys.argv[1:]]))
    # Without /proc, as in a chroot, glibc needs this to find the libraries beside the program.
    os.environ["LD_ORIGIN_PATH"] = str(Path(program).parent)
    try:
        os.execv(program, [program, *sys.argv[1:]])
    except OSError as cause:
        sys.exit(f"buckram: cannot run {program}: {cause.strerror}")


if __name__ == "__main__":
    main()
