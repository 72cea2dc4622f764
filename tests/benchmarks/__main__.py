"""Every speed benchmark in docs/performance.md, as Markdown tables."""

import argparse
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, required=True, help="holds camera/ and photos/")
parser.add_argument("--cifar", type=Path, required=True, help="holds cifar-10-batches-bin/")
parser.add_argument("--scratch", type=Path, required=True, help="keeps generated inputs for reuse")
options = parser.parse_args()

inputs = ["--data", options.data, "--cifar", options.cifar]
runs = {
    "indexing": [*inputs, "--scratch", options.scratch / "indexing"],
    "commands": [*inputs, "--scratch", options.scratch / "indexing"],
    "kernels": inputs,
    "scan": ["--photos", options.data / "photos"],
    "million": ["--photos", options.data / "photos", "--scratch", options.scratch / "million"],
}
# A process each, so that none inherits another's memory or threads.
for name, arguments in runs.items():
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments], check=True)
