"""Time and memory for importing a made-up file of the size of COCO's instances_train2017.json.

    python -m tests.benchmarks.large_coco

It runs on Linux. The library holds just one of the images, so this measures reading and matching.
"""

import json
import random
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.library.test_label_files import data_set_in

IMAGES, ANNOTATIONS, CATEGORIES = 118_000, 860_000, 80


def write_coco(file):
    chance = random.Random(0)
    outline = json.dumps([[round(chance.uniform(0, 640), 2) for _ in range(58)]])
    images = [{"id": number, "file_name": f"{number}.jpg"} for number in range(IMAGES)]
    categories = [{"id": number, "name": f"kind {number}"} for number in range(CATEGORIES)]
    with open(file, "w", encoding="utf-8") as text:
        text.write(f'{{"images": {json.dumps(images)}, "annotations": [')
        for number in range(ANNOTATIONS):
            ids = f'"image_id": {number % IMAGES}, "category_id": {chance.randrange(CATEGORIES)}'
            text.write(f'{"," * bool(number)}{{"segmentation": {outline}, {ids}, "id": {number}}}')
        text.write(f'], "categories": {json.dumps(categories)}}}')


def main():
    with TemporaryDirectory() as folder, data_set_in(Path(folder)) as library:
        write_coco(file := Path(folder, "instances.json"))
        started = time.process_time()
        report = library.labels.import_csv(file)
        seconds = time.process_time() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"{file.stat().st_size / 1e6:.0f} MB, {report.images + len(report.unmatched):,} images"
        )
        print(f"{seconds:.1f} s of the processor's time, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    main()
