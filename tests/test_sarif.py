import json

import attr
import sarif_om

from jitreview.report import sarif
from jitreview.results import Excerpt, Fix, Location, RankedLine, Review, Skipped
from pull_requests import CART, RULE, finding
from repositories import java

# The type of each property that holds objects. The classes are generated from the SARIF 2.1.0 schema.
TYPES = {
    "runs": sarif_om.Run,
    "tool": sarif_om.Tool,
    "driver": sarif_om.ToolComponent,
    "rules": sarif_om.ReportingDescriptor,
    "invocations": sarif_om.Invocation,
    "toolExecutionNotifications": sarif_om.Notification,
    "results": sarif_om.Result,
    "message": sarif_om.Message,
    "physicalLocation": sarif_om.PhysicalLocation,
    "artifactLocation": sarif_om.ArtifactLocation,
    "fixes": sarif_om.Fix,
    "artifactChanges": sarif_om.ArtifactChange,
    "replacements": sarif_om.Replacement,
    "insertedContent": sarif_om.ArtifactContent,
    **dict.fromkeys(["shortDescription", "help"], sarif_om.MultiformatMessageString),
    **dict.fromkeys(["locations", "relatedLocations"], sarif_om.Location),
    **dict.fromkeys(["region", "deletedRegion"], sarif_om.Region),
}


def load(value, kind=sarif_om.SarifLog):
    """Fails on a property that SARIF does not have, and on the lack of one that it requires."""
    if isinstance(value, list):
        return [load(entry, kind) for entry in value]
    names = {field.metadata["schema_property_name"]: field.name for field in attr.fields(kind)}
    return kind(
        **{names[key]: load(part, TYPES[key]) if key in TYPES else part for key, part in value.items()}
    )


def run_of(*findings, **fields):
    (run,) = load(json.loads(sarif.render(Review("b" * 40, "a" * 40, findings=findings, **fields)))).runs
    return run


def test_a_finding_with_all_its_parts():
    found = finding(
        path="src/a b/Caf\udce9.java",
        message="`a[0]` is `{1}`.",
        fix=Fix(10, 11, b"x\ny", b"z"),
        related=(Location(CART, 3, 8),),
    )
    run = run_of(found, finding(placement="summary"), skipped=[Skipped("G.java", "generated")])
    first, second = run.results
    assert RULE in [rule.id for rule in run.tool.driver.rules]
    assert (first.rule_id, first.level, second.level) == (RULE, "warning", "note")
    assert first.message.text == r"`a\[0\]` is `{{1}}`."
    assert first.partial_fingerprints == {"jitreview/v1": found.fingerprint}
    assert first.locations[0].physical_location.artifact_location.uri == "src/a%20b/Caf%E9.java"
    assert first.related_locations[0].physical_location.region == sarif_om.Region(start_line=3, end_line=8)
    (replacement,) = first.fixes[0].artifact_changes[0].replacements
    assert replacement.deleted_region == sarif_om.Region(start_line=10, end_line=11)
    assert replacement.inserted_content.text == "z"
    assert run.invocations[0].tool_execution_notifications[0].message.text == "skipped: generated"


def test_a_finding_on_a_whole_method_stands_on_one_changed_line():
    (result,) = run_of(finding(line=2, end_line=40), lines=[RankedLine(CART, 17, 0.5, Excerpt("x"))]).results
    assert result.locations[0].physical_location.region == sarif_om.Region(start_line=17)


def test_a_fix_in_another_encoding_is_left_out():
    (result,) = run_of(finding(fix=Fix(10, 10, b"x", b"\xe9"))).results
    assert result.fixes is None


def test_scan_prints_sarif(repo):
    repo.write({"Cart.java": java("Cart", "total += count;")})
    log = load(json.loads(repo.jitreview("scan", "--format", "sarif").stdout))
    assert (log.version, log.runs[0].tool.driver.name, log.runs[0].results) == ("2.1.0", "jitreview", [])
