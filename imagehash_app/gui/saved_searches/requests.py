"""Between the window's request and the library's search, and what to say about one."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF

from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.filters.conditions import count_conditions, scope_name
from imagehash_app.gui.marks import Mark, Query
from imagehash_app.gui.state import Request
from imagehash_app.gui.wording import counted, file_name
from imagehash_app.library.search.saved import Gone, SavedSearch
from imagehash_app.library.search.saved_form import Search, SearchPicture


def search_of(request: Request) -> Search:
    query = request.query
    whole, box = query and (query.cut_from or query), query.part if query else None
    return Search(
        words=request.words,
        picture=SearchPicture(whole.name, whole.example, whole.source) if whole else None,
        part=_small(query) if query and query.cut_from else None,
        box=None if box is None else [box.left(), box.top(), box.width(), box.height()],
        marks=tuple((_small(mark.query), mark.good) for mark in request.marks),
        filters=request.filters,
        by=request.by,
        wants_copies=request.wants_copies,
        by_date=request.by_date,
        order=request.order,
    )


def request_for(search: Search) -> Request:
    query = _query(search.picture) if search.picture else None
    if query and (part := search.part) and search.box:
        box = QRectF(*search.box)
        query = replace(query, example=part.example, name=part.name, cut_from=query, part=box)
    return Request(
        query=query,
        marks=tuple(Mark(_query(picture), good) for picture, good in search.marks),
        wants_copies=search.wants_copies,
        filters=search.filters,
        words=search.words,
        by=search.by,
        by_date=search.by_date,
        order=search.order,
    )


def suggested_name(request: Request) -> str:
    if request.query and not request.words:
        return f"{'Copies of' if request.wants_copies else 'Like'} {request.query.name}"
    return request.words or scope_name(request.filters) or request.filters.name or ""


def description(saved: SavedSearch) -> str:
    scope, conditions = scope_name(saved.filters), count_conditions(saved.filters)
    parts = [
        saved.words and f"Words: {saved.words}",
        saved.picture and f"Picture: {saved.picture}",
        saved.marks and counted(saved.marks, "mark"),
        conditions and counted(conditions, "filter"),
        f"{loss(saved.gone)}." if saved.gone else scope and f"In {scope}",
    ]
    return "\n".join(str(part) for part in parts if part)


def loss(gone: Gone) -> str:
    kind, scope = next(iter(gone.items()))
    name = file_name(scope) if isinstance(scope, Path) else scope
    return f"The {kind} “{name}” is no longer in this library"


def _small(query: Query) -> SearchPicture:
    return SearchPicture(query.name, query.example)


def _query(picture: SearchPicture) -> Query:
    return Query(picture.example, picture.name, to_qimage(picture.example.pixels), picture.source)
