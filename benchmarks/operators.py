"""Times the calls of OperatorCase.java in Hadron and in PyTorch, in turns as compare.py does. Usage: operators.py [CASE...]

Prints each case with the two medians in milliseconds, and their ratio.
"""

import statistics
import sys
from functools import lru_cache
from pathlib import Path

import torch
import torch.nn.functional as F
import torchvision
from compare import answer_turn, started, take_turn

WARM_UP_SECONDS = {"hadron": 6, "torch": 0.1}
TURNS = 5
TURN_SECONDS = 0.1
LAUNCH = str(Path(__file__).parent.parent / "ci" / "launch")

CASES = {
    "ADD": ([(1021, 2053), (1021, 2053)], lambda a, b: a + b),
    "ADD_ROW": ([(1021, 2053), (2053,)], lambda a, b: a + b),
    "ADD_COLUMN": ([(1021, 2053), (1021, 1)], lambda a, b: a + b),
    "ADD_TRANSPOSED": ([(1021, 2053), (2053, 1021)], lambda a, b: a + b.T),
    "ADD_STRIDED": ([(1021, 4106), (1021, 2053)], lambda a, b: a[:, ::2] + b),
    "EXP": ([(1021, 2053)], lambda a, b: a.exp()),
    "SIN": ([(1021, 2053)], lambda a, b: a.sin()),
    "SIN_LARGE": ([(1021, 2053)], lambda a, b: (a * 1e7).sin()),
    "POW": ([(1021, 2053)], lambda a, b: a.abs().pow(1.7)),
    "FLOOR": ([(1021, 2053)], lambda a, b: a.floor()),
    "GELU": ([(1021, 2053)], lambda a, b: F.gelu(a)),
    "WHERE": ([(1021, 2053), (1021, 2053)], lambda a, b: torch.where(a > 0, a, b)),
    "TO_HALF": ([(1021, 2053)], lambda a, b: a.half()),
    "SUM": ([(1021, 2053)], lambda a, b: a.sum()),
    "SUM_COLUMNS": ([(1021, 2053)], lambda a, b: a.sum(0)),
    "MAX_ROWS": ([(1021, 2053)], lambda a, b: a.amax(1)),
    "VARIANCE": ([(1021, 2053)], lambda a, b: a.var(1, correction=0)),
    "ARGMAX": ([(1021, 2053)], lambda a, b: a.argmax(1)),
    "CUMSUM": ([(1021, 2053)], lambda a, b: a.cumsum(1)),
    "SORT": ([(257, 1021)], lambda a, b: a.sort(1)),
    "TOP_K": ([(257, 4099)], lambda a, b: a.topk(5, 1)),
    "TOP_K_ASCENDING": ([(257, 4099)], lambda a, b: a.abs().cumsum(1).topk(5, 1)),
    "SOFTMAX": ([(1021, 2053)], lambda a, b: a.softmax(1)),
    "SOFTMAX_COLUMNS": ([(1021, 2053)], lambda a, b: a.softmax(0)),
    "LAYER_NORM": ([(1021, 769), (769,)], lambda a, b: F.layer_norm(a, (769,), b, b)),
    "TRANSPOSE": ([(1021, 2053)], lambda a, b: a.T.flatten()),
    "CONCAT": ([(1021, 1031), (1021, 1021)], lambda a, b: torch.cat((a, b), 1)),
    "TAKE_ROWS": ([(5003, 257), (4099,)], lambda a, b: a[(b.abs() * 999).long()]),
    "GATHER": ([(257, 5003), (257, 1021)], lambda a, b: a.gather(1, (b.abs() * 499).long())),
    "MATMUL": ([(1024, 1024), (1024, 1024)], lambda a, b: a @ b),
    "MATMUL_VECTOR": ([(2053, 2053), (2053, 1)], lambda a, b: a @ b),
    "MATMUL_BATCHED": ([(4099, 9, 17), (4099, 17, 11)], lambda a, b: a @ b),
    "MATMUL_DOUBLE": ([(509, 509), (509, 509)], lambda a, b: a.double() @ b.double()),
    "CONVOLUTION": ([(7, 37, 45, 45), (51, 37, 3, 3)], lambda a, b: F.conv2d(a, b)),
    "DECONVOLUTION": ([(7, 51, 23, 23), (51, 37, 4, 4)], lambda a, b: F.conv_transpose2d(a, b, stride=2)),
    "MAX_POOL": ([(7, 37, 111, 111)], lambda a, b: F.max_pool2d(a, 3, 2)),
    "DROPOUT": ([(1021, 2053)], lambda a, b: F.dropout(a, 0.5)),
    "NORMAL": ([(1,)], lambda a, b: torch.randn(1021, 2053)),
    "SOLVE": ([(257, 257), (257, 31)], lambda a, b: torch.linalg.solve(a, b)),
    "QR": ([(257, 257)], lambda a, b: torch.linalg.qr(a)),
    "TAN": ([(1021, 2053)], lambda a, b: a.tan()),
    "ATAN": ([(1021, 2053)], lambda a, b: a.atan()),
    "LOG2": ([(1021, 2053)], lambda a, b: a.abs().log2()),
    "LOG_GAMMA": ([(1021, 2053)], lambda a, b: a.abs().lgamma()),
    "EXP_DOUBLE": ([(1021, 2053)], lambda a, b: a.double().exp()),
    "INTEGERS": ([(1021, 2053)], lambda a, b: (a.long() * 3 + 1).sum()),
    "MASKED": ([(1021, 2053)], lambda a, b: a[a > 1]),
    "PAD": ([(7, 37, 111, 111)], lambda a, b: F.pad(a, (1, 2))),
    "EINSUM": ([(31, 67, 129), (31, 129, 71)], lambda a, b: torch.einsum("bij,bjk->ik", a, b)),
    "AVERAGE_POOL": ([(7, 37, 111, 111)], lambda a, b: F.avg_pool2d(a, 3, 2)),
    "GROUP_NORM": ([(7, 36, 57, 57), (36,)], lambda a, b: F.group_norm(a, 6, b, b)),
    "CONVOLUTION_3D": ([(3, 17, 19, 21, 23), (33, 17, 3, 3, 3)], lambda a, b: F.conv3d(a, b)),
    "RESIZE": ([(487, 651, 3)], lambda a, b: F.interpolate(a.permute(2, 0, 1)[None], (243, 321), mode="bilinear")),
    "SAMPLE": ([(7, 3, 111, 111), (7, 2, 111, 111)], lambda a, b: F.grid_sample(a, b.permute(0, 2, 3, 1), align_corners=True)),
    "IOU": ([(1021, 4), (509, 4)], lambda a, b: torchvision.ops.box_iou(a, b)),
    "CHOLESKY": ([(257, 517)], lambda a, b: torch.linalg.cholesky(a @ a.T)),
    "EIGH": ([(257, 257)], lambda a, b: torch.linalg.eigh(a)),
}


@lru_cache(maxsize=1)
def prepare(name):
    shapes, call = CASES[name]
    inputs = [torch.randn(shape) for shape in shapes]
    return lambda: call(inputs[0], inputs[-1])


def compare(names):
    with (
        started([LAUNCH, "benchmarks", "dev.hadron.benchmarks.OperatorTurns"]) as hadron,
        started([sys.executable, __file__, "--serve"]) as peer,
    ):
        systems = {"hadron": [hadron], "torch": [peer]}
        for name in names:
            for system, processes in systems.items():
                take_turn(system, processes, f"{name} {WARM_UP_SECONDS[system]}")
            turns = [[take_turn(*each, f"{name} {TURN_SECONDS}") for each in systems.items()] for _ in range(TURNS)]
            ours, theirs = map(statistics.median, zip(*turns))
            print(f"{name} {ours:.3f} {theirs:.3f} {ours / theirs:.2f}", flush=True)


if sys.argv[1:] == ["--serve"]:
    for line in sys.stdin:
        case, seconds = line.split()
        answer_turn(prepare(case), seconds)
elif unknown := [name for name in sys.argv[1:] if name not in CASES]:
    sys.exit(f"error: there is no case {unknown[0]}. The cases are {', '.join(CASES)}")
else:
    compare(sys.argv[1:] or CASES)
