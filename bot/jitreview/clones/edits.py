"""What a change does to a method, step by step, and whether the method's twin has had the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from jitreview.clones.alignment import align
from jitreview.clones.digests import digest
from jitreview.clones.methods import Method, paired_words
from jitreview.java.steps import VARIABLE, is_literal, role
from jitreview.java.words import glue_tokens

Tokens = tuple[bytes, ...]
Names = dict[bytes, bytes]


class Edit(NamedTuple):
    """Steps of the old version, and those of the new version that take their place."""

    removed: range
    added: range


def tokens(method: Method, step: int, names: Names | None = None) -> Tokens:
    """A step's words and operators, with `names` replaced, and without `this.`."""
    words, found = method.file.words, list[bytes]()
    for at in method.steps[step].words:
        word, glue = words.text[at], words.glue[at]
        if (word, glue) != (b"this", b"."):
            found += [names.get(word, word) if names else word, *(token[0] for token in glue_tokens(glue))]
    while found and found[-1] in (b";", b"{"):
        found.pop()
    return tuple(found)


def _vocabulary(method: Method) -> set[bytes]:
    words = method.file.words_in(method.member.span)
    return set(method.file.words.text[words.start : words.stop])


def _renames(old: Method, new: Method) -> Names:
    """For each new name of a variable, or of a member of the file, its old name."""
    before, after = _vocabulary(old), _vocabulary(new)
    members, members_now = digest(old.file).member_names, digest(new.file).member_names
    names = {}
    for at, other in paired_words(old, new, align(old.sketch, new.sketch)):
        was, now = old.file.words.text[at], new.file.words.text[other]
        is_own = (was in members and was not in members_now) or role(was, old.file.words.glue[at]) == VARIABLE
        if is_own and was not in after and now not in before and not is_literal(now):
            names[now] = was
    return names


def edits_between(old: Method, new: Method) -> tuple[list[Edit], Names]:
    """Without renames and layout, and with the old name of each thing that was renamed."""
    names = _renames(old, new)
    before = [tokens(old, step) for step in range(len(old.steps))]
    after = [tokens(new, step, names) for step in range(len(new.steps))]
    codes = SequenceMatcher(None, before, after).get_opcodes()
    return [Edit(range(a, b), range(c, d)) for code, a, b, c, d in codes if code != "equal"], names


class Twins:
    """A method as it was, beside a close copy of it."""

    def __init__(self, old: Method, twin: Method) -> None:
        self.old, self.twin = old, twin
        pairs = align(old.sketch, twin.sketch)
        self._partners = dict(pairs)
        votes: dict[bytes, Counter[bytes]] = defaultdict(Counter)
        for at, other in paired_words(old, twin, pairs):
            if role(old.file.words.text[at], old.file.words.glue[at]) == VARIABLE:
                votes[old.file.words.text[at]][twin.file.words.text[other]] += 1
        # What the twin calls each variable.
        self.names = {name: others.most_common(1)[0][0] for name, others in votes.items()}

    def _is_same(self, step: int) -> bool:
        other = self._partners.get(step)
        return other is not None and tokens(self.old, step, self.names) == tokens(self.twin, other)

    def place_of(self, edit: Edit) -> range | None:
        """The twin's steps that the edit would replace; None if the twin is not as the old version was."""
        start, stop = edit.removed.start, edit.removed.stop
        # An insertion is known by its neighbours, and the method's ends count as such.
        partners = self._partners | {-1: -1, len(self.old.steps): len(self.twin.steps)}
        steps = edit.removed or range(start - 1, stop + 1)
        if (
            any(step not in partners for step in steps)
            or partners[steps[-1]] - partners[steps[0]] != len(steps) - 1
        ):
            return None
        real = [step for step in steps if step in self._partners]
        if not (all if edit.removed else any)(map(self._is_same, real)):
            return None
        first = partners[start]
        return range(first, first + len(edit.removed))

    def already_has(self, new: Method, edit: Edit) -> bool:
        """Whether the twin does, in some other place, all that the edit brings in."""
        had, has = Counter(self.old.sketch.named), Counter(self.twin.sketch.named)
        brought = [new.sketch.named[step] for step in edit.added]
        return bool(brought) and all(has[step] > had[step] for step in brought)


def difference(old: Method, new: Method, edit: Edit, renames: Names) -> Iterator[tuple[Tokens, Tokens]]:
    """The runs of tokens that the edit takes out, each with what it puts in."""
    before = tuple(token for step in edit.removed for token in tokens(old, step))
    after = tuple(token for step in edit.added for token in tokens(new, step, renames))
    for code, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        if code != "equal":
            yield before[a:b], after[c:d]
