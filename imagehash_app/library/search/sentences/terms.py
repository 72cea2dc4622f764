"""A sentence as it was read, and the ways to change its text by a term."""

from dataclasses import dataclass

from imagehash_app.library.search.conditions import Is


@dataclass(frozen=True)
class Term:
    """A run of words. Any of its ``readings`` will do, or a picture that ``may_look`` so."""

    start: int
    end: int
    words: str
    telling: str
    """The words that a name must have: not the small ones between them."""
    readings: tuple[Is, ...] = ()
    may_look: bool = True
    negated: bool = False
    is_alternative: bool = False
    """It is joined to the term before by "or", and is negated if that one is."""
    opens_clause: bool = False
    """It and what follows will do in place of all that went before."""
    lead: int = 0
    """Where the words begin that lead up to it, such as "without" or "in"."""


@dataclass(frozen=True)
class Sentence:
    text: str = ""
    terms: tuple[Term, ...] = ()

    def without(self, term: Term) -> str:
        """The text as it would be with that term taken out."""
        if len(self.terms) == 1:
            return ""
        start, end, at = term.lead, term.end, self.terms.index(term)
        for following in self.terms[at + 1 : at + 2]:
            if following.is_alternative and not following.opens_clause:
                start, end = term.start, following.start  # It takes over the "in" or "without".
            elif term.opens_clause and not (term.negated or following.opens_clause):
                start = term.start
            elif at == 0:
                end = following.lead if following.negated else following.start
        text = self.text[:start] + " " + self.text[end:]
        return " ".join(text.split()).strip(" ,").replace(" ,", ",")

    def reading_as(self, term: Term, field: str | None) -> str:
        """The text, with that term read in one way alone: as a field, or else literally."""
        words = term.words.replace('"', " ")
        spelled = f'"{words}"' if not field or not words.isalnum() else words
        spelled = f"{field}:{spelled}" if field else spelled
        rest = self.text[term.end :]
        return self.text[: term.start] + spelled + " " * rest[:1].isalnum() + rest
