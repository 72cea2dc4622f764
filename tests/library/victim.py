"""Indexes and trains until it is killed, while labels are edited. Prints what it is doing."""

import itertools
import os
import sys
import threading
import time

from imagehash_app import Library
from imagehash_app.library.workers import reader

OTHER_DESCRIPTOR = "gist-384"
STORING = "index: Storing images"


def say(kind, text):
    os.write(1, f"{kind}\t{text}\n".encode())


def announcing(job):
    def announce(progress):
        # Most of a short run goes in starting the workers, so the commits get a stage of their own.
        is_storing = progress.stage == "Indexing images" and progress.done
        say("stage", STORING if is_storing else f"{job}: {progress.stage}")

    return announce


def keep_labelling(library, image_id):
    for edit in itertools.count():
        library.labels.assign({image_id: [str(edit)]})
        say("label", edit)
        time.sleep(0.02)


def main(path, image_id):
    reader.BATCH_FILES, reader.FILES_IN_FLIGHT = 2, 4  # Many commits from few files.
    library = Library(path)
    threading.Thread(target=keep_labelling, args=(library, int(image_id)), daemon=True).start()
    library.index(progress=announcing("index"))
    library.train("stph", descriptor=OTHER_DESCRIPTOR, progress=announcing("train"))
    say("stage", "done")
    for seed in range(1, 1000):  # A late kill still finds work to interrupt.
        library.train("stph", seed=seed, progress=announcing("train"))


if __name__ == "__main__":
    main(*sys.argv[1:])
