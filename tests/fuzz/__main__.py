"""Seeded mutation fuzzing of the parsers that we wrote, under a cap on time and memory.

    python -m tests.fuzz [TARGET...] [--cases N] [--seed N]

Each input must end in a result or in its target's own refusal. One that does not is saved, and
named with what happened. It runs on Linux.
"""

import argparse
import random
import resource
import signal
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

from tests.fuzz.targets import TARGETS

MOST_SECONDS = 5
"""Of the processor's time, so that a busy machine fails nothing."""
MOST_BYTES = 1 << 30
NUMBERS = [
    b"\0",
    b"\xff",
    b"\0" * 4,
    b"\xff" * 4,
    b"\x7f\xff\xff\xff",
    b"\0\0\0\1",
    b"\x80\0",
    b"9" * 30,
]


class TooSlow(BaseException):
    """No ``except Exception`` in a parser hides it."""


def mutated(data, others, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 4, 16))):
        # Half of the changes go where headers are.
        at = chance.randrange(min(len(data), chance.choice((256, len(data)))) + 1)
        length = chance.choice((1, 2, 4, 8, 64))
        other = chance.choice(others)
        start = chance.randrange(len(other))
        number = chance.choice(NUMBERS)
        span, replacement = chance.choice(
            [
                (length, chance.randbytes(length)),
                (1, chance.randbytes(1)),
                (len(number), number),
                (len(number), number[::-1]),
                (length, b""),
                (0, data[at : at + length] * chance.choice((1, 500))),
                (length, other[start : start + length]),
                (len(data), b""),
            ]
        )
        data[at : at + span] = replacement
    return bytes(data)


def fault_of(target, data):
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        with suppress(*target.refusals):
            target.parse(data)
    except (Exception, TooSlow) as error:
        return repr(error)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def fuzz(name, cases, seed):
    """Returns the number of faults."""
    target, chance = TARGETS[name], random.Random(f"{name} {seed}")
    samples, faults, slowest = target.samples(), 0, 0
    for sample in samples:  # They must be valid, and they load the parser's libraries.
        target.parse(sample)
    cap_memory()
    for _ in range(cases):
        data, started = mutated(chance.choice(samples), samples, chance), time.process_time()
        if fault := fault_of(target, data):
            faults += 1
            with tempfile.NamedTemporaryFile(prefix=f"{name}-", delete=False) as kept:
                kept.write(data)
            print(f"{kept.name}: {fault:.200}")
        slowest = max(slowest, time.process_time() - started)
    cap_memory(lifted=True)
    print(f"{name}: {faults} faults in {cases:,} inputs; the slowest took {slowest:.2f} s")
    return faults


def cap_memory(lifted=False):
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    most = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (most if lifted else mapped + MOST_BYTES, most))


def too_slow(*_):
    raise TooSlow


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, too_slow)
    warnings.simplefilter("ignore")
    sys.exit(sum(fuzz(name, options.cases, options.seed) for name in options.targets) > 0)


if __name__ == "__main__":
    main()
