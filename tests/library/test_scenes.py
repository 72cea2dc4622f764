import numpy as np
import pytest

from imagehash_app.library.sample.scenes import SCENES, paint_scene


@pytest.mark.parametrize("label", SCENES)
def test_a_scene_is_a_picture_that_depends_on_its_seed_alone(label):
    first, other, again = (paint_scene(label, seed) for seed in (1, 2, 1))
    assert first.mode == "RGB"
    assert sorted(first.size) == [320, 480]
    assert np.asarray(first.convert("L")).std() > 10
    assert first.tobytes() == again.tobytes()
    assert first.tobytes() != other.tobytes()
