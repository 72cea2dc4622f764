"""The short cuts of indexing miss nothing, and leave nothing behind."""

from threadpoolctl import threadpool_info, threadpool_limits

from imagehash_app.library.indexing import ingest
from imagehash_app.library.workers import reader
from tests.imaging.test_keywords import packet
from tests.library.photos import indexed_paths, save_photo


def test_a_sidecar_is_followed_in_a_folder_whose_images_are_unchanged(indexed, photos, decoded):
    sidecar, before = photos / "red" / "red-0.xmp", indexed.labels.counts()
    for keyword in ("gull", "harbour"):
        sidecar.write_bytes(packet(keyword))
        indexed.index()
        assert indexed.labels.counts() == before | {keyword: 1}
    sidecar.unlink()
    indexed.index()
    assert (indexed.labels.counts(), decoded) == (before, [])


def test_a_large_copy_is_not_decoded_in_the_run_that_stored_its_original(
    library, tmp_path, decoded, monkeypatch
):
    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 1)
    original = save_photo(tmp_path / "photos" / "a.jpg")
    original.write_bytes(original.read_bytes() + bytes(ingest.DISTINCTIVE_SIZE))
    copy = original.with_name("b.jpg")
    copy.write_bytes(original.read_bytes())
    library.index(original.parent)
    assert (indexed_paths(library), decoded) == ({original, copy}, [bytes(original)])


def test_blas_has_one_thread_only_while_files_are_read(indexed):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, during = threads(), set()
        indexed.index(progress=lambda _: during.update(threads()))
        assert during == ({1} if before else set())  # Apple's Accelerate is not listed.
        assert threads() == before
