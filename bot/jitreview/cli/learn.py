"""`jitreview learn`: adapt the models to this project's history."""

from argparse import Namespace

from jitreview.changes.git import Repository
from jitreview.errors import REVIEWED, Failure, UsageError
from jitreview.settings import LEARNED_FILE, load_settings


def run(options: Namespace) -> int:
    with Repository() as repository:
        if repository.work_tree is None:
            raise UsageError("there is no work tree here to keep the result in")
        file = repository.work_tree / LEARNED_FILE
        if file.parent.is_symlink():
            raise UsageError(f"{file.parent.name} is a link, so the result would land outside the project")
        if repository.text("rev-parse", "--is-shallow-repository") == "true":
            raise Failure("`learn` needs the history; run `git fetch --unshallow`")
        try:
            from jitreview_training.adapting import Adaptation
        except ImportError as error:
            raise UsageError(f"`learn` needs the `train` extra, since {error.name} is missing") from error
        adaptation = Adaptation(repository, load_settings(repository), lambda text: print(text, flush=True))
        learned = adaptation.learn(options.commits, max(1, options.steps))
    if not any(learned):
        print("jitreview: nothing did better than the shipped models, so nothing was written")
        return REVIEWED
    draft = file.with_suffix(".partial")
    try:
        file.parent.mkdir(exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.write_bytes(learned.as_bytes())
        draft.replace(file)
    except OSError as error:
        raise Failure(f"cannot write {LEARNED_FILE}: {error.strerror}") from error
    print(f"jitreview: wrote {LEARNED_FILE}; commit it to share it with the team and the Action")
    return REVIEWED
