"""`jitreview index`: build the project index, or bring it up to date."""

from argparse import Namespace
from contextlib import closing

from jitreview.changes.git import Repository
from jitreview.errors import Failure
from jitreview.index.cache import Cache, Snapshot
from jitreview.wording import count, printable


def run(options: Namespace) -> int:
    with Repository() as repository:
        build(repository, options.revision)
    return 0


def build(repository: Repository, revision: str | None = None) -> None:
    commit = repository.commit_id(revision) if revision else repository.find("HEAD")
    staged = not revision and (not commit or repository.git_path("index").exists())

    def verify_and_update() -> Snapshot:
        cache.stores[0].verify()
        return Snapshot({}) if cache.trouble else cache.snapshot(commit, staged=staged)

    with closing(Cache(repository, hurried=False)) as cache:
        files, _, absent = cache.mending(verify_and_update)
    place = printable(str(cache.file or "the cache"))
    if cache.trouble:
        raise Failure(f"cannot write {place}: {cache.trouble}; JITREVIEW_CACHE names another folder")
    left_out = f"; {absent:,} more are not in this partial clone" if absent else ""
    print(f"jitreview: indexed {count(len(files) - absent, 'Java file')} in {place}{left_out}")
