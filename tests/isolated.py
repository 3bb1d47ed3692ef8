"""Run a command in a network namespace that has only loopback: `python isolated.py pytest -m franky`.

franky-sim and Ray bind their sockets to every interface. Where no namespace can be made the command runs as
it is, and the tests that need one skip.
"""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

UNSHARE = ["unshare", "--map-root-user", "--net"]
SET_FLAGS, UP = 0x8914, 0x1


def main(command):
    if command[0] == "--inside":
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
        command = command[1:]
    elif shutil.which("unshare"):
        inside = [*UNSHARE, sys.executable, __file__, "--inside"]
        if subprocess.run([*inside, "true"], capture_output=True).returncode == 0:
            command = [*inside, *command]
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
