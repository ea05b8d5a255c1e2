"""Making a model for the aircraft from YOLO weights."""

import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

from uav_tracking.detection.model import GRAPH, WEIGHTS, Network, write_card
from uav_tracking.detection.ncnn_network import NcnnNetwork
from uav_tracking.errors import UserError

TRACED_SHAPES = ([1, 3, 96, 128], [1, 3, 192, 320])
"""Given two shapes, pnnx writes a graph that takes any."""


def export(weights: Path, folder: Path) -> None:
    """Writes the model into `folder`, which exists, and checks it against the original."""
    from uav_tracking.detection.torch_network import TorchNetwork, torch

    try:
        import pnnx
    except ImportError as error:
        raise UserError("Exporting needs pnnx. Run `pip install '.[yolo,ncnn]'` in the checkout.") from error

    original = TorchNetwork(weights, threads=1)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer warns of every shape that it reads.
        # pnnx reads TorchScript, whose tracer has had no public name since PyTorch 2.16.
        traced = torch.jit._trace.trace(original.module, torch.zeros(TRACED_SHAPES[0]), check_trace=False)
        traced.save(f"{scratch}/model.pt")
        first, second = (str(shape).replace(" ", "") for shape in TRACED_SHAPES)
        command = [pnnx.EXEC_PATH, "model.pt", f"inputshape={first}", f"inputshape2={second}", "fp16=0"]
        result = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if result.returncode:
            raise UserError(f"pnnx cannot convert {weights}. It said: {result.stderr[-300:]}")
        for name in (GRAPH, WEIGHTS):
            (folder / name).write_bytes((Path(scratch) / name).read_bytes())
    write_card(folder, original.head, weights.name, original.licence)
    if not _agree(original, NcnnNetwork(folder, threads=1)):
        raise UserError(f"ncnn does not reproduce {weights}. Use YOLOv8, YOLO11 or YOLO26 weights.")


def _agree(original: Network, exported: Network) -> bool:
    """Compares every map, at a size that was not traced."""
    image = np.random.default_rng(0).integers(0, 256, (256, 192, 3), dtype=np.uint8)
    expected, found = original.run(image), exported.run(image)
    pairs = ((expected(number), found(number)) for number in range(2 * len(original.head.strides)))
    return all(a.shape == b.shape and np.abs(a - b).mean() < 0.01 for a, b in pairs)
