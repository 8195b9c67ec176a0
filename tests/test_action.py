"""action.yml itself: its scripts run for real, with stand-ins for the two actions that it uses."""

import json
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from copies import TOTAL, holding
from repositories import ROOT, java, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
EXAMPLES = sorted((ROOT / "examples").glob("*.yml"))
TOOLS = Path(sysconfig.get_path("scripts"))


class Runner:
    """One machine, whose cache lasts from job to job."""

    def __init__(self, github, folder):
        self._token, self._temp, self._cache = github.token, folder / "runner-temp", folder / "cache"
        self._temp.mkdir()
        self._cache.mkdir()
        self._saved = []

    def run(self, job, **inputs):
        """The last script's result. `outputs` and `scripts` then tell what the action did."""
        self._values = {"github.token": self._token, "github.sha": job.checkout.git("rev-parse", "HEAD")}
        for name, declared in ACTION["inputs"].items():
            self._values[f"inputs.{name}"] = inputs.pop(
                name.replace("-", "_"), self._fill(declared["default"])
            )
        assert not inputs
        self.scripts = []
        # Each job starts on a clean disk.
        shutil.rmtree(self._temp)
        self._temp.mkdir()
        for step in ACTION["runs"]["steps"]:
            if all(map(self._holds, step["if"].split(" && "))) if "if" in step else True:
                if "run" in step:
                    done = self._script(step, job)
                outputs = job.outputs if "run" in step else self._stand_in(step)
                self._values[f"steps.{step.get('id')}.outcome"] = "success"
                self._values |= {
                    f"steps.{step.get('id')}.outputs.{key}": text for key, text in outputs.items()
                }
        self.outputs = {name: self._fill(output["value"]) for name, output in ACTION["outputs"].items()}
        return done

    def cached_indexes(self):
        return list(self._cache.glob("index-*/*.sqlite"))

    def _fill(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda name: self._values.get(name[1], ""), text)

    def _holds(self, condition):
        if condition == "always()":
            return True
        name, operator, value = condition.split()
        return (self._values.get(name, "") == value.strip("'")) == {"==": True, "!=": False}[operator]

    def _stand_in(self, step):
        action = step["uses"].partition("@")[0]
        if action == "actions/setup-python":
            return {"python-path": sys.executable}
        path, kept = self._fill(step["with"]["path"]), self._cache / self._fill(step["with"]["key"])
        if action == "actions/cache/save":
            run(["cp", "-al", path, kept], self._cache)
            self._saved.append(kept)
        elif kept.exists():
            run(["cp", "-alT", kept, path], self._cache)
            return {"cache-hit": "true"}
        elif "restore-keys" in step["with"]:
            start = self._fill(step["with"]["restore-keys"])
            for earlier in [it for it in self._saved if it.name.startswith(start)][-1:]:
                run(["cp", "-aT", earlier, path], self._cache)
        return {}

    def _script(self, step, job):
        assert "${{" not in step["run"]
        self.scripts.append(step["name"])
        job.start_step()
        variables = job.variables | {name: self._fill(value) for name, value in step["env"].items()}
        variables |= {"RUNNER_OS": "Linux", "RUNNER_ARCH": "X64", "RUNNER_TEMP": str(self._temp)}
        return run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            job.checkout.path,
            check=step.get("id") != "review",
            GITHUB_ACTION_PATH=str(ROOT),
            **variables,
        )


def test_the_action_from_a_cold_start_to_a_cached_run(project, tmp_path):
    planted = tmp_path / "planted-code-ran"
    trap = f"open({str(planted)!r}, 'w')"
    traps = dict.fromkeys(["pip.py", "venv.py", "jitreview.py", "github.py", "sitecustomize.py"], trap)
    project.commit("topic", traps | {"src/Order.java": java("Order", "total += count;")})
    project.commit("main", {"my settings.toml": "show-lines = 0"})
    runner, job = Runner(project.github, tmp_path), project.job()
    assert job.checkout.git("rev-list", "--count", "HEAD") == "1"

    done = runner.run(job, always_summarize="true")
    assert done.returncode == 0, done.stderr
    assert "Install jitreview" in runner.scripts
    assert "`total += count;`" in project.summary
    assert job.step_summary.strip() in project.summary
    assert (runner.outputs["findings"], runner.outputs["skipped"]) == ("0", "0")
    assert set(runner.outputs) == set(job.outputs)
    assert json.loads(Path(runner.outputs["json-report"]).read_text())["head"] == project.pull.head
    assert not planted.exists()

    done = runner.run(job, settings="my settings.toml", dry_run="true", fail_on="any", max_comments="2")
    assert done.returncode == 0, done.stderr
    assert "Install jitreview" not in runner.scripts
    assert "would edit the summary" in done.stdout
    assert "total += count;" not in job.step_summary
    assert project.github.writes == ["comment"]

    done = runner.run(job, fail_on=f"$(touch {planted})")
    assert (done.returncode, planted.exists()) == (2, False)
    assert "unknown name '$(touch" in done.stderr
    assert runner.run(job, dry_run="yes").stderr == "jitreview: the input dry-run must be true or false\n"

    assert runner.cached_indexes() == []
    project.commit(
        "topic", {"src/Cart.java": holding("Cart", TOTAL), "src/Quote.java": holding("Quote", TOTAL)}
    )
    assert runner.run(project.job(), fail_on="duplicate-code").returncode == 1
    assert len(runner.cached_indexes()) == 1
    # A commit with nothing to look up passes the index on.
    project.commit("topic", {"src/Cart.java": java("Cart"), "src/Quote.java": java("Quote")})
    assert runner.run(project.job()).returncode == 0
    assert len(runner.cached_indexes()) == 2


@pytest.mark.parametrize(
    ("schema", "files"), [("github-actions", [ROOT / "action.yml"]), ("github-workflows", EXAMPLES)]
)
def test_the_schemas_accept_the_action_and_the_examples(schema, files):
    assert (
        "ok" in run([TOOLS / "check-jsonschema", "--builtin-schema", f"vendor.{schema}", *files], ROOT).stdout
    )


def test_zizmor_finds_nothing():
    command = [TOOLS / "zizmor", "--offline", "--strict-collection", "--persona=pedantic", "--format=json"]
    assert json.loads(run([*command, "action.yml", *EXAMPLES], ROOT).stdout) == []


def test_the_manual_names_every_input_and_output():
    manual = (ROOT / "docs/action.md").read_text(encoding="utf-8")
    assert [name for name in (*ACTION["inputs"], *ACTION["outputs"]) if f"`{name}`" not in manual] == []
