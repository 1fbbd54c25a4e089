"""Training one model in several processes of one machine, through `torch.distributed`."""

import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import distributed

from tokstudy.core.files import Files, read_folder, write_folder
from tokstudy.models.training import train_stretch


def train_in_processes(**job: Any) -> Files:
    """The files of `train_stretch(**job)`, in as many processes as its hardware names."""
    if job["hardware"].processes == 1:
        return train_stretch(**job).files()
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    on_loopback = dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), loopback)
    with TemporaryDirectory() as folder:
        Path(folder, "job").write_bytes(pickle.dumps(job))
        # A program of its own, because a Dask worker is a daemon and may not spawn.
        command = [sys.executable, "-m", __name__, folder, str(job["hardware"].processes)]
        ended = subprocess.run(command, env=os.environ | on_loopback, capture_output=True, text=True)
        if ended.returncode:
            raise RuntimeError(f"training in several processes failed:\n{ended.stderr}")
        return read_folder(Path(folder, "result"))


def _take_part(rank: int, folder: Path) -> None:
    job = pickle.loads((folder / "job").read_bytes())
    if on_gpus := job["hardware"].device == "cuda":
        torch.cuda.set_device(rank)
    distributed.init_process_group(
        "nccl" if on_gpus else "gloo", f"file://{folder}/meeting", rank=rank, world_size=job["hardware"].processes
    )
    training = train_stretch(**job)
    distributed.destroy_process_group()
    if rank == 0:
        write_folder(folder / "result", training.files())


if __name__ == "__main__":
    torch.multiprocessing.spawn(_take_part, (Path(sys.argv[1]),), int(sys.argv[2]))
