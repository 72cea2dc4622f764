"""Label files as data sets ship them, and exports that come back unchanged."""

import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels import AmbiguousLabelFile, LabelSources
from imagehash_app.library.labels.files import delimited, json_stream, reading
from imagehash_app.library.output import guarded, join_labels, split_labels, unguarded
from imagehash_app.library.workspace import Workspace
from tests.library.photos import save_photo
from tests.systems import needs_any_name, needs_symlinks

A, B = "train/a.jpg", "train/my b.jpg"
NAMES = [A, B, "train/7.jpg", "train/x/same.jpg", "val/x/same.jpg", "val/pair.jpg", "val/pair.png"]
NAMES += ["val/go.jpg", "val/go on.jpg", "val/v1.2.jpg"]
BOTH = {A: ("cat",), B: ("sea lion",)}
PIECES = [*"|,;\"'\n\r\t =@+-\\[]{}#aA", '""', "e\u0301", "é", "\ufeff", "\u2028", "\npath,label\n"]


def coco(**changes):
    notes = [(4, 9), (4, 9), (5, 2)]
    parts = {
        "info": {"year": 2017},
        "licenses": [{"id": 1}],
        "annotations": [{"image_id": i, "category_id": c, "bbox": [0.5, 1]} for i, c in notes],
        "images": [{"id": i, "file_name": n} for i, n in ((4, "a.jpg"), (5, "my b.jpg"), (6, "7"))],
        "categories": [
            {"id": 9, "name": "cat", "supercategory": "land"},
            {"id": 2, "name": "sea lion", "supercategory": "sea"},
        ],
    }
    return json.dumps(parts | changes, indent=1)


ORDINARY = {
    "filename and class": "filename,class\na.jpg,cat\nmy b.jpg,sea lion\n",
    "id without a suffix": "id,label\r\na,cat\r\nmy b,sea lion\r\n",
    "spreadsheet": "\ufeffAn image class\r\n\r\nCategory;File Name\r\ncat;A.JPG\r\nsea lion;my b",
    "pandas": "\timage\tlabel\n0\tphotos/train/a.jpg\tcat\n1\t.\\train\\my b\tsea lion\n",
    "lists from pandas": "image,labels\na,['cat']\nmy b,\"['sea lion', 'sea lion']\"\n",
    "boxes": "filename,class,xmin\na.jpg,cat,1\nmy b.jpg,sea lion,2\na.jpg,cat,3\n",
    "a long mask": f"ImageId,class,mask\na,cat,{'1 ' * 70_000}\nmy b,sea lion,\n",
    "names over ids": "id,file_name,class_id,class\n7,a.jpg,0,cat\n8,my b.jpg,1,sea lion\n",
    "ids over addresses": "id,image,label\na,x://y/1,cat\nmy b,x://y/2,sea lion\n",
    "columns that agree": "file,filepath,label\na.jpg,train/a.jpg,cat\nmy b,train/my b,sea lion\n",
    "a column for each class": "filename, cat, sea lion\na.jpg, 1, 0\n\nmy b.jpg, -1, 1.0\n",
    "known absence": "ImageID,LabelName,Confidence\na,cat,1\na,dog,0\nmy b,sea lion,1\n",
    "path and label win": f"image,path,label,class\n7.jpg,{A},cat,x\n7.jpg,{B},sea lion,y\n",
    "a title like a header": f"image,class\npath,label\n{A},cat\n{B},sea lion\n",
    "list": f"{A} cat\n\n{B}   sea lion\n",
    "list of stems": "a cat\r\nmy b sea lion",
    "list with quotes": 'a.jpg cat\n"my b.jpg" "sea lion"\n',
    "list with a header": "image label\na.jpg cat\nmy b.jpg sea lion\n",
    "tabs without a header": "a.jpg\tcat\nmy b.jpg\tsea lion\n",
    "a title without a header": "sep=;\nMy animals\n\na.jpg;cat\nmy\u00a0b.jpg;sea lion\n",
    "labels first": "cat,a.jpg\nsea lion,my b.jpg\n",
    "released export": "path,width,height,bytes,format,date,camera,labels\n"
    f"{A},1,1,1,JPEG,,,cat\n{B},1,1,1,JPEG,,,sea lion\n",
    "coco": coco(),
    "panoptic coco": coco(
        annotations=[
            {"image_id": i, "segments_info": [{"category_id": c}]} for i, c in ((4, 9), ("5", 2))
        ]
    ),
    "records": '[{"image": "a", "label": "cat"}, {"image": "my b", "label": ["sea lion"]}]',
}


def library_of(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(folder / "home"))
        patch.setattr(Workspace, "executor", lambda *_: ThreadPoolExecutor(1))
        library = AppLibrary(folder / "library.db")
        library.index(folder / "photos")
    return library


def data_set_in(folder):
    for seed, name in enumerate(NAMES):
        save_photo(folder / "photos" / name, seed)
    library = library_of(folder)
    library.labels.set_sources(LabelSources(folder_depth=0))
    return library


def labelled(library):
    infos = library.images.info(library.images.ids())
    return {i.path.as_posix().partition("/photos/")[2]: i.labels for i in infos if i.labels}


@pytest.fixture(scope="module")
def data_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set").resolve()
    with data_set_in(folder) as library:
        yield library, folder / "photos"


@pytest.fixture
def load(data_set, tmp_path):
    """Imports a text, and returns every image's labels and the lines that matched none."""
    library = data_set[0]

    def load(text, file=tmp_path / "labels.txt", **options):
        library.labels.reset(library.images.ids())
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        try:
            report = library.labels.import_csv(file, **options)
        except InvalidRequest as error:
            assert not labelled(library)
            raise error
        return labelled(library), [row.line for row in report.unmatched]

    return load


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_file_is_read(load, kind):
    assert load(ORDINARY[kind]) == (BOTH, [])


def test_json_lines_are_read(load, tmp_path):
    lines = '{"file_name": "a.jpg", "label": 3}\n{"file_name": "lost.jpg", "label": 4}\n'
    assert load(lines, tmp_path / "metadata.jsonl") == ({A: ("3",)}, [2])
    with pytest.raises(InvalidRequest, match="does not start as JSON"):
        load("// A comment\n" + lines, tmp_path / "metadata.jsonl")


def test_a_class_column_with_another_value_further_down_is_refused(load, monkeypatch):
    monkeypatch.setattr(delimited, "SAMPLE_ROWS", 1)
    with pytest.raises(InvalidRequest, match="line 3: Each class"):
        load("image,cat,dog\na,1,0\nmy b,0.5,0.5\n")


@pytest.mark.parametrize("start", ["/content/train/", "D:\\sets\\train\\", "../in/train/", "/"])
def test_a_path_from_another_computer_needs_its_folder_here(load, data_set, start):
    text = f"image,label\n{start}a.jpg,cat\n{start}my b.jpg,sea lion\n/content/val/x/same.jpg,x\n"
    with pytest.raises(InvalidRequest, match="No row matches an image"):
        load(text)
    assert load(text, relative_to=data_set[1] / "train") == (BOTH, [4])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("3.0", "3", "NaN"), (("3",), ("3",), ())),
        (("3.0", "10.00", "NA"), (("3",), ("10",), ())),
        (("3.0", "2.5", "nan"), (("3.0",), ("2.5",), ())),
        (("NA", "Nan", "<NA>"), (("NA",), ("Nan",), ())),
    ],
)
def test_a_data_frames_gaps_and_numbers_are_read_as_meant(indexed, tmp_path, cells, expected):
    paths = [image.path for image in indexed.list()][:3]
    rows = (f"{path},{cell}\n" for path, cell in zip(paths, cells, strict=True))
    (file := tmp_path / "frame.csv").write_text("path,label\n" + "".join(rows))
    indexed.labels.import_csv(file)
    assert tuple(tuple(indexed.labels.of(path)) for path in paths) == expected


def test_labels_that_look_like_a_data_frames_come_back_from_an_export(indexed, tmp_path):
    indexed.labels.put(path := next(indexed.list()).path, ["3.0", "nan"])
    indexed.labels.export_csv(file := tmp_path / "labels.csv")
    indexed.labels.import_csv(file)
    assert indexed.labels.of(path) == ["3.0", "nan"]


def test_a_name_is_matched_whole(load):
    text = "id,label\nv1.2,x\nv1,y\nb.jpg,y\nain/a.jpg,y\na.png,y\nval/x/same,z\n"
    assert load(text) == ({"val/v1.2.jpg": ("x",), "val/x/same.jpg": ("z",)}, [3, 4, 5, 6])


@needs_any_name
def test_a_name_that_the_locale_cannot_spell_is_only_unmatched(data_set, tmp_path):
    (file := tmp_path / "in.csv").write_text(
        f"id,label\nlöst,x\n{data_set[1] / A},\n", encoding="utf-8"
    )
    command = "-m", "imagehash_app", "label", "--library", data_set[1].parent / "library.db"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output(
        [sys.executable, *command, "--csv", file], env=os.environ | locale
    )
    assert b"1 row matched no image" in printed


@needs_symlinks
def test_a_path_may_go_through_a_link(load, data_set, tmp_path):
    (tmp_path / "folder").symlink_to(data_set[1])
    (tmp_path / "file.jpg").symlink_to(data_set[1] / B)
    assert load(f"path,label\n{tmp_path}/folder/{A},cat\n{tmp_path}/file.jpg,sea lion") == (
        BOTH,
        [],
    )


def test_a_list_is_cut_after_the_suffix(load):
    text = "go on.jpg tench, Tinca tinca\ngo away.jpg x\na.jpg 7\n"
    assert load(text) == ({"val/go on.jpg": ("tench, Tinca tinca",), A: ("7",)}, [2])
    assert load("a.jpg,7\n") == ({A: ("7",)}, [])


def test_names_start_beside_the_label_file(load, data_set):
    file = data_set[1] / "val" / "x" / "_annotations.csv"
    assert load("filename,class\nsame.jpg,x\n../go,y\n", file)[0] == {
        "val/x/same.jpg": ("x",),
        "val/go.jpg": ("y",),
    }


@pytest.mark.parametrize(
    ("text", "cause", "options", "expected"),
    [
        ("image,label,class\na,x,y\n", "“label”, “class”", {"label_column": "Class"}, {A: ("y",)}),
        ("image,file,label\n7,a,x\n", "“image”, “file”", {"path_column": 2}, {A: ("x",)}),
        ("path,label,label\na,x,y\n", "numbers 2, 3", {"label_column": "3"}, {A: ("y",)}),
        ("filename,width\na.jpg,640\n", "“width”", {"label_column": 2}, {A: ("640",)}),
        ("Bild;Art\na;x\n", "“Bild”", {"path_column": "Bild", "label_column": "Art"}, {A: ("x",)}),
        ("a.jpg,1,2,x\n", "numbers 2, 3, 4", {"label_column": 4}, {A: ("x",)}),
        ("a.jpg,1,photo\n", "numbers 2, 3", {"label_column": 3}, {A: ("photo",)}),
        ("a.jpg 1 2\n", "several numbers", {"label_column": 3}, {A: ("2",)}),
        ("a.jpg 1 2\n", "several numbers", {"separator": " "}, {A: ("1", "2")}),
        ("id,tags\na,x y\n", "“tags”", {"label_column": "tags", "separator": " "}, {A: ("x", "y")}),
        ("id,class\npair,x\n", "pair.jpg or", {"suffix": "png"}, {"val/pair.png": ("x",)}),
    ],
)
def test_an_ambiguous_file_names_what_settles_it(load, text, cause, options, expected):
    with pytest.raises(AmbiguousLabelFile, match=cause) as doubt:
        load(text)
    assert "--" + next(iter(options)).replace("_", "-") in str(doubt.value)
    assert load(text, **options) == (expected, [])


def test_a_name_that_several_images_have_needs_a_folder(load, data_set):
    text, photos = "filename,class\na.jpg,x\nsame.jpg,y\n", data_set[1]
    with pytest.raises(AmbiguousLabelFile, match=r"line 3.*--relative-to"):
        load(text)
    assert load(text, relative_to=photos / "val") == ({"val/x/same.jpg": ("y",)}, [2])
    with pytest.raises(AmbiguousLabelFile, match="No folder of the library"):
        load(text, relative_to=photos / "va")
    # The first release passed over such a row, in the one kind of file that it read.
    assert load(f"path,label\n{A},x\nsame.jpg,y\n") == ({A: ("x",)}, [3])


def test_coco_may_label_by_another_key(load):
    assert load(coco(), label_column="supercategory")[0] == {A: ("land",), B: ("sea",)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((ORDINARY[k].encode("utf-16"), "not UTF-8") for k in ("boxes", "list", "coco")),
        (b"a.jpg cat\n7.jpg M\xf6we\n", "line 2: It is not UTF-8"),
        (b'[{"id": "a", "label": "M\xf6we"}]', "not UTF-8"),
        ("", "no header"),
        ("a.jpg\n7.jpg\n", "no header"),
        ("a cat\ngo on top\n", "line 2.*“go”, “go on”"),
        (coco()[:-1], "cut short"),
        (coco() + coco(), "More follows"),
        (coco(categories=[]), "category “9”"),
        (coco(images=[]), "image “4”"),
        (coco(images=[{"id": 4, "file_name": n} for n in "ab"]), "given twice"),
        (coco(annotations=[{"image_id": 4, "caption": "x"}]), "“category_id”"),
        ('{"a.jpg": "cat"}', "lacks COCO's"),
        ('[{"id": "a", "label": {"x": 1}}]', "neither a label"),
        ('[{"id": ' + "[" * 20_000, "nested too deeply|not valid JSON"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_faulty_file_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(InvalidRequest, match=cause):
        load(text)


def test_json_reads_alike_wherever_its_blocks_end(load, monkeypatch):
    text = coco().replace("my b", "lost")
    line = text[: text.index('"id": 5')].count("\n")
    for size in range(110, 140):
        monkeypatch.setattr(json_stream, "LONGEST_ENTRY", size)
        assert load(text) == ({A: ("cat",)}, [line])


def test_the_limits_are_named(load, monkeypatch):
    monkeypatch.setattr(json_stream, "LONGEST_ENTRY", 200)
    with pytest.raises(InvalidRequest, match="over 200 characters"):
        load(coco(info="x" * 2000))
    monkeypatch.setattr(delimited, "LONGEST_ENTRY", 200)
    with pytest.raises(InvalidRequest, match="up to 200 characters"):
        load("id,label,mask\na,x," + "1" * 200)
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(InvalidRequest, match="larger than"):
        load(coco())


def odd_text(chance):
    return "".join(chance.choices(PIECES, k=chance.randint(1, 5)))


def test_any_labels_survive_one_cell():
    chance = random.Random(0)
    for _ in range(3000):
        names = [odd_text(chance) for _ in range(chance.randint(1, 3))]
        assert split_labels(unguarded(guarded(join_labels(names)))) == names


@needs_any_name
@pytest.mark.parametrize("seed", range(2))
def test_every_export_imports_again_unchanged(tmp_path, seed):
    chance, photos = random.Random(seed), tmp_path / "photos"
    folders = ["a|b", " a", "a ", "A", "a", "é", "e\u0301", os.fsdecode(b"caf\xe9"), "x" * 230]
    folders += ["\npath,label\n", "['a']", *(odd_text(chance) for _ in range(25))]
    for number, name in enumerate(folders):
        save_photo(photos / name / f"{odd_text(chance)}{number}.jpg", number)
    # Copies share own labels, but not their folders'.
    shutil.copy(save_photo(photos / "a" / "original.jpg"), photos / "A" / "copy.jpg")
    shutil.copy(save_photo(photos / "a" / "second.jpg"), photos / "copy.jpg")
    with library_of(tmp_path) as library:
        infos = library.images.info(library.images.ids())
        single = [info.id for info in infos if info.path.stem[-1].isdigit()]
        for image in chance.sample(single, 8):
            library.labels.edit([image], add=[odd_text(chance) + "x", "x" + odd_text(chance)])
        library.labels.assign({single[-1]: []})
        before, some = labelled(library), [i.id for i in infos if i.path.name != "copy.jpg"]
        library.labels.export_csv(tmp_path / "labels.csv")
        for suffix in ("csv", "json"):
            library.exports.write(tmp_path / f"all.{suffix}")
            library.exports.table(tmp_path / f"some.{suffix}", some, {"kind": dict.fromkeys(some)})
        carriers = [i.id for i in library.images.info(single) if i.labels] + single[-1:]
        for name in ("all.csv", "all.json", "some.csv", "some.json", "labels.csv"):
            for spoil in ([], carriers):
                library.labels.assign({image: ["spoiled"] for image in spoil})
                assert not library.labels.import_csv(tmp_path / name).unmatched
                assert labelled(library) == before, name


def test_a_released_export_keeps_a_label_with_a_bar(data_set, tmp_path):
    library, photos = data_set
    library.labels.put(photos / A, ["a|b", "c"])
    (file := tmp_path / "old.csv").write_text(f"path,bytes,labels\n{A},1,a|b|c\n{B},1,a|b|c\n")
    library.labels.import_csv(file)
    assert [library.labels.of(photos / name) for name in (A, B)] == [["a|b", "c"], ["a", "b", "c"]]
