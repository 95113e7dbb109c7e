"""Times several systems on a workload in short turns, so that a shared machine's changing speed affects all alike.

Each system is a process, which is suspended while another has its turn. Prints a line of JSON for each system, with the
median of its turns' medians in milliseconds. It needs Linux or macOS.
"""

import argparse
import json
import os
import runpy
import signal
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

TURNS = 10
TURN_SECONDS = 0.5
RUN = str(Path(__file__).with_name("run"))
HADRONS = {
    "hadron": ([], ""),
    "hadron-eager": (["--eager"], ""),
    "hadron-one-thread": ([], "-Dhadron.threads=1"),
    "hadron-jvm": ([], "-Dhadron.backends=jvm"),
}
BUSY = "hadron-busy"  # Hadron's own process, beside one that spins
PEERS = ["torch", "torch-compile", "onnxruntime"]


@contextmanager
def started(command, java_options=""):
    environment = {**os.environ, "JAVA_OPTS": f"{os.environ.get('JAVA_OPTS', '')} {java_options}"}
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment)
    try:
        yield process
    finally:
        process.kill()


@contextmanager
def awake(processes):
    for process in processes:
        process.send_signal(signal.SIGCONT)
    yield
    for process in processes:
        process.send_signal(signal.SIGSTOP)


def take_turn(system, processes, request=TURN_SECONDS):
    with awake(processes):
        print(request, file=processes[0].stdin, flush=True)
        answer = processes[0].stdout.readline()
    if not answer:
        sys.exit(f"error: {system} has failed")
    return json.loads(answer)["ms"]


def answer_turn(step, seconds):
    times, end = [], time.perf_counter() + float(seconds)
    while (start := time.perf_counter()) < end:
        step()
        times.append(time.perf_counter() - start)
    print(json.dumps({"ms": 1000 * statistics.median(times)}), flush=True)


def finish(system, process):
    """Lets Hadron check its results once more, now that its loops are hot."""
    process.send_signal(signal.SIGCONT)
    process.communicate()
    if process.returncode:
        sys.exit(f"error: {system} has failed")


def compare(workload, systems, peers_script):
    with ExitStack() as stack:
        processes = {}
        for system in systems:
            if system == BUSY:
                processes[system] = [*processes["hadron"], stack.enter_context(started(["sh", "-c", "while :; do :; done"]))]
            elif system in HADRONS:
                options, java_options = HADRONS[system]
                processes[system] = [stack.enter_context(started([RUN, "--turns", *options, workload], java_options))]
            else:
                command = [sys.executable, __file__, "--serve", "--peers", peers_script, "--systems", system, workload]
                processes[system] = [stack.enter_context(started(command))]
            take_turn(system, processes[system])  # which waits for its warm-up
        turns = [[take_turn(system, processes[system]) for system in systems] for _ in range(TURNS)]
        for system in systems:
            if system in HADRONS:
                finish(system, processes[system][0])
    for system, times in zip(systems, zip(*turns)):
        print(json.dumps({"workload": workload, "peer": system, "ms": round(statistics.median(times), 3)}), flush=True)


def serve(workload, peer, peers_script):
    """Does for a peer what benchmarks/run --turns does."""
    peers = runpy.run_path(peers_script)
    peers["warnings"].simplefilter("ignore")
    peers["torch"].set_flush_denormal(True)
    peers["let_torch_compile_vectorize"]()
    step = peers["make_step"](workload, peer) or sys.exit(f"error: {peer} cannot run {workload}")
    peers["median_ms"](step, TURN_SECONDS)
    for seconds in sys.stdin:
        answer_turn(step, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="+")
    parser.add_argument("--systems", default="hadron", help=f"with commas between, from {[*HADRONS, BUSY, *PEERS]}")
    parser.add_argument("--peers", help="the script that defines the peers' workloads")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    systems = args.systems.split(",")
    for place, system in enumerate(systems):
        if system not in [*HADRONS, BUSY, *PEERS]:
            parser.error(f"there is no system {system!r}")
        elif system in PEERS and not args.peers:
            parser.error(f"{system} needs --peers")
        elif system == BUSY and "hadron" not in systems[:place]:
            parser.error(f"{BUSY} must come after hadron")
    for workload in args.workloads:
        if args.serve:
            serve(workload, args.systems, args.peers)
        else:
            compare(workload, systems, args.peers)


if __name__ == "__main__":
    main()
