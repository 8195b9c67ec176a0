"""Whether one class is a copy of another."""

from functools import lru_cache

from jitreview.clones.combiner import load_combiner
from jitreview.clones.views import views_of
from jitreview.java.file import JavaFile
from jitreview.java.members import Member

# Classes whose sizes differ more than this are not worth the views.
MOST_SIZE_RATIO = 1.5


# Every copied method of a class asks the same question.
@lru_cache(maxsize=8)
def are_clones(file: JavaFile, mine: Member, other_file: JavaFile, theirs: Member) -> bool:
    small, large = sorted((len(file.words_in(mine.span)), len(other_file.words_in(theirs.span))))
    if large > MOST_SIZE_RATIO * small:
        return False
    return load_combiner().judge(views_of(file, mine), views_of(other_file, theirs)).type in (1, 2, 3)
