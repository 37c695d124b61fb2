"""One copy of the network on each GPU, serving all the Spark workers of its machine.

Spark hands a task to any of its Python workers, so a network loaded in a task would end up in every one of them.
Instead the first worker that needs a GPU starts a process to hold it, and all of them send it their tokens. They
meet at a socket in Linux's abstract namespace, which only one process can bind and which leaves no file behind.
"""

import hashlib
import itertools
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path

import msgspec

from jobs.errors import UnavailableError, safe_traceback
from vte_models.errors import VteError
from vte_models.neural.prediction import Prediction
from vte_models.neural.units import Units

SECONDS_TO_START = 120


class SharedPredictor:
    """Stands in a worker for the predictor of `vte_models.neural`, taking the devices in turn."""

    def __init__(self, folder: Path, devices: Sequence[str], secret: bytes) -> None:
        self.folder, self.devices, self.secret = folder, devices, secret
        self.turns = itertools.count(os.getpid())
        self.holders: list[subprocess.Popen[bytes]] = []

    def predict(self, reports: Sequence[Units]) -> list[Prediction]:
        device = self.devices[next(self.turns) % len(self.devices)]
        request = msgspec.msgpack.encode(reports)
        # A holder ends with the worker that started it, so one more try starts another.
        for _ in range(2):
            with suppress(EOFError, ConnectionError), self._connect(device) as holder:
                holder.send_bytes(request)
                reply = msgspec.msgpack.decode(holder.recv_bytes(), type=list[Prediction] | str)
                if isinstance(reply, str):
                    raise VteError(reply)
                return reply
        raise UnavailableError(f"The process that holds {device} ended twice. Check the GPU and the machine's memory.")

    def _connect(self, device: str) -> Connection:
        # Executors that Spark has given different GPUs each call theirs cuda:0.
        identity = self.secret + f"{device} {os.environ.get('CUDA_VISIBLE_DEVICES')}".encode()
        address = f"\0vte-{hashlib.sha256(identity).hexdigest()[:32]}"
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            with suppress(ConnectionRefusedError):
                return Client(address, authkey=self.secret)
            if deadline is None:
                self._start_holder(address, device)
                deadline = time.monotonic() + SECONDS_TO_START
            time.sleep(0.1)
        raise UnavailableError(f"No process came up to hold {device}. Run `vte check` on the Spark worker.")

    def _start_holder(self, address: str, device: str) -> None:
        holder = subprocess.Popen([sys.executable, "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        assert holder.stdin
        holder.stdin.write(msgspec.json.encode([address, self.secret.hex(), str(self.folder), device]) + b"\n")
        holder.stdin.flush()
        self.holders.append(holder)  # keeps its input open for as long as this worker lives


def _hold(address: str, secret: str, folder: str, device: str) -> None:
    try:
        listener = Listener(address, backlog=128, authkey=bytes.fromhex(secret))
    except OSError:
        return  # another worker's holder was first
    threading.Thread(target=_end_with_worker, daemon=True).start()

    from vte_models.neural.folder import load_predictor

    predictor = None
    while True:
        with suppress(EOFError, OSError, AuthenticationError), listener.accept() as worker:
            request = worker.recv_bytes()
            reply: list[Prediction] | str
            try:
                predictor = predictor or load_predictor(Path(folder), device=device, threads=1)
                reply = predictor.predict(msgspec.msgpack.decode(request, type=list[Units]))
            except Exception as error:
                cause = error if isinstance(error, VteError) else f"\n{safe_traceback(error)}"
                reply = f"The model failed on {device}: {cause}"
            worker.send_bytes(msgspec.msgpack.encode(reply))


def _end_with_worker() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    _hold(*msgspec.json.decode(sys.stdin.buffer.readline()))
