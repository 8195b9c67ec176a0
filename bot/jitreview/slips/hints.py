"""What speaks for or against an edit, but is too weak to be stated as evidence."""

import math

from jitreview.java.file import JavaFile
from jitreview.java.scopes import Scopes
from jitreview.java.words import sub_words
from jitreview.slips.edits import Edit

# Past this, more confidence says that the model has not understood the code, not that the code is wrong.
MOST_NATS = 6.0
HINTS = (
    *("nats", "nats_of_member", "nats_of_glue", "doubt"),
    *(
        "precedents",
        "precedents_of_edit",
        "uses",
        "kindred_names",
        "distance",
        "echoes_line",
        "edit_echoes_line",
    ),
)
_MOST_PLACES = 200


def gather_hints(file: JavaFile, scopes: Scopes, edit: Edit) -> dict[str, float]:
    (text, glue, *_), at = file.words, edit.position
    nats = min(edit.nats, MOST_NATS)
    hints = {"nats": nats, "doubt": edit.doubt}
    places = [place for place in scopes.positions[text[at]][:_MOST_PLACES] if place != at]
    if edit.kind in ("operator", "negation"):
        same = sum(
            glue[place] == glue[at] and text[place + 1 : place + 2] == text[at + 1 : at + 2]
            for place in places
        )
        return hints | {"nats_of_glue": nats, "precedents": math.log1p(same)}

    def precedents(among: list[int]) -> float:
        """How often a word stands beside the same neighbours elsewhere."""
        return math.log1p(
            sum(text[p - 1] == text[at - 1] and glue[p - 1 : p + 1] == glue[at - 1 : at + 1] for p in among)
        )

    hints["precedents"] = precedents(places)
    if edit.kind in ("variable", "member"):
        others = scopes.positions[edit.text]
        line = file.words_in(file.span_of(file.line_of(edit.span.start)))
        around = {part for place in line[:40] if place != at for part in sub_words(text[place]).split()}
        mine, theirs = (set(sub_words(word).split()) for word in (text[at], edit.text))
        hints |= {
            "nats_of_member": nats * (edit.kind == "member"),
            "precedents_of_edit": precedents(others[:_MOST_PLACES]),
            "uses": math.log1p(len(places)),
            "kindred_names": len(mine & theirs) / max(1, len(mine | theirs)),
            "distance": math.log1p(min(abs(place - at) for place in others)),
            "echoes_line": bool((mine - theirs) & around),
            "edit_echoes_line": bool((theirs - mine) & around),
        }
    return hints
