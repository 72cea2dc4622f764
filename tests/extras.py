"""Tests of an optional extra skip without it, unless the run is meant to cover the extras."""

import os

import pytest

ARE_REQUIRED = os.environ.get("IMAGEHASH_APP_TEST_EXTRAS") == "1"


def give_up(reason):
    (pytest.fail if ARE_REQUIRED else pytest.skip)(reason)
