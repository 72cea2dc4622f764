"""What would be lost with a file, in words: on its card, and before it goes to the trash."""

from collections.abc import Sequence

from imagehash_app.gui.duplicates.review import Case
from imagehash_app.gui.wording import counted, file_name
from imagehash_app.records import ImageInfo

_MOST_NAMED = 5


def caution(case: Case, image: ImageInfo) -> str:
    """Empty for the keeper, and for a file that can go without loss."""
    if image is case.keeper:
        return ""
    doubt, losses = case.doubt(image).rstrip("."), case.losses(image)
    sentences = [f"{doubt[:1].upper()}{doubt[1:]}."] if doubt else []
    if losses and (gains := case.losses(case.keeper, keeper=image)):
        sentences.append(
            f"Each has something that the other lacks: this has {_listed(losses)}, "
            f"and the keeper has {_listed(gains)}."
        )
    elif losses:
        sentences.append(f"Has {_listed(losses)}, which the keeper lacks.")
    return " ".join(sentences)


def warning(cases: Sequence[Case]) -> str:
    """A line for each file that is to go in spite of a caution. Empty if there is none."""
    lines = [
        f"“{file_name(image.path)}”: {text}"
        for case in cases
        for image in case.doomed
        if (text := caution(case, image))
    ]
    if len(lines) > _MOST_NAMED + 1:
        others = counted(len(lines) - _MOST_NAMED, "other file")
        lines[_MOST_NAMED:] = [f"There are such notes on {others}."]
    return "\n".join(lines)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
