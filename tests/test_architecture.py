"""Data flows one way: no module imports one that stands later in the flow."""

import ast

from repositories import ROOT

# In the order of docs/architecture.md. A package may use those before it and those beside it.
FLOW = [
    {"", "errors", "paths", "progress", "results", "rules", "wording", "workers"},
    {"changes", "hook_script"},
    {"settings"},
    {"java"},
    {"changed_file", "fingerprint", "triage"},
    {"inference", "index", "clones", "names", "reading"},
    {"ranking", "slips", "smells"},
    {"checks", "fixing"},
    {"review"},
    {"report"},
    {"github"},
    {"cli", "__main__"},
]
STAGES = {name: stage for stage, names in enumerate(FLOW) for name in names}
ONLY_IN = {
    "subprocess": {"changes"},
    "github": {"github"},
    "onnxruntime": {"inference"},
    "tree_sitter_java": {"java"},
    "torch": {"inference.deep_model"},
    "jitreview_training": {"cli.learn"},
}


def imports():
    top = ROOT / "bot/jitreview"
    for file in top.rglob("*.py"):
        module = ".".join(file.relative_to(top).with_suffix("").parts).removesuffix("__init__")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield module, node.module
            elif isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)


def test_no_module_imports_a_later_one():
    pairs = [
        (module, f"{used}.".split(".")[1]) for module, used in imports() if used.split(".")[0] == "jitreview"
    ]
    assert len(pairs) > 300
    assert [pair for pair in pairs if STAGES[pair[1]] > STAGES[pair[0].split(".")[0]]] == []


def test_each_library_stays_in_its_place():
    used = {(module, name.split(".")[0]) for module, name in imports() if name.split(".")[0] in ONLY_IN}
    assert {name for _, name in used} == ONLY_IN.keys()
    assert [
        (module, name) for module, name in used if not {module, module.split(".")[0]} & ONLY_IN[name]
    ] == []
