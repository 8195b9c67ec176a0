"""Proposed extractions are carried out, compiled and run."""

import random
import shutil
import time

import pytest

from extracting import carried_out
from jitreview.java.file import JavaFile
from jitreview.java.lowering import Bodies
from jitreview.smells.block_names import block_name
from jitreview.smells.extraction import best_extraction, extractions
from repositories import ROOT, run

needs_javac = pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
INVOICES = (ROOT / "tests/fixtures/smells/Invoices.java").read_bytes()


def compile_all(folder, sources):
    for name, source in sources.items():
        (folder / f"{name}.java").write_bytes(source)
    run(["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", *(f"{name}.java" for name in sources)], folder)


@needs_javac
def test_every_candidate_in_the_fixture_compiles(tmp_path):
    file = JavaFile(INVOICES)
    bodies = Bodies(file)
    methods = [member for member in file.members if member.name in ("render", "load")]
    proposals = [(method, extraction) for method in methods for _, extraction in extractions(bodies, method)]
    assert len(proposals) > 15
    compile_all(
        tmp_path,
        {
            f"V{number}": carried_out(file, [proposal]).replace(b"class Invoices", b"class V%d" % number)
            for number, proposal in enumerate(proposals)
        },
    )


class RandomMethod:
    """Valid Java that loops, jumps, throws, and leaves a trace of all that it computes."""

    def __init__(self, seed):
        self.chance, self.names = random.Random(seed), (f"v{number}" for number in range(1000))

    def block(self, variables, depth, in_loop=False):
        variables = list(variables)
        count = self.chance.randint(1, 3) if depth else 12
        return "".join(self.statement(variables, depth, in_loop) + "\n" for _ in range(count))

    def statement(self, variables, depth, in_loop):
        a, b, c = self.chance.choices(variables[-4:], k=3)
        value, test, new = f"{a} * 3 + {b} % 7", f"({a} + {c}) % 3 == 0", next(self.names)
        declarations = [
            f"int {new} = {value};",
            f"int {new};\nif ({test})\n{new} = {a};\nelse\n{new} = 5;",
            f"int {new} = switch ({a} % 2) {{\ncase 0 -> {b}++;\ndefault -> {{ yield {c}; }}\n}};",
        ]
        jump = self.chance.choice([f"return {b};", *(["break;", "continue;"] if in_loop else [])])
        plain = [f"{c} = {value};", f"{c} += note({a});", f"note({value});", f"if ({test}) {jump}"]
        if depth > 1 or self.chance.random() < 0.65:
            chosen = self.chance.choice(declarations + plain)
            variables += [new] if chosen in declarations else []
            return chosen
        kind = self.chance.randrange(4)
        first, second = (self.block(variables, depth + 1, in_loop or kind == 0) for _ in range(2))
        return [
            f"for (int {new} = 0; {new} < 3; {new}++) {{\n{first}}}",
            f"if ({test}) {{\n{first}}} else {{\n{second}}}",
            f"try {{\n{first}risk({a});\n{c}++;\n}} catch (ArithmeticException {new}) {{\n{second}}}",
            f"try {{\n{first}}} finally {{\nnote({b});\n}}",
        ][kind]


RUNNER = """
class Base {
    static long trace;
    static int note(int value) { trace = trace * 31 + value; return value % 5; }
    static void risk(int value) { note(1 / (value % 2)); }
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            trace = 0;
            var method = Class.forName(name).getDeclaredMethod("f", int.class, int.class);
            for (int input = 0; input < 40; input++) note((int) method.invoke(null, input, input / 3));
            System.out.println(trace);
        }
    }
}"""


@needs_javac
def test_extractions_from_random_methods_keep_their_behaviour(tmp_path):
    sources, chance = {}, random.Random(0)
    for seed in range(30):
        code = RandomMethod(seed).block(["p", "q"], 0)
        file = JavaFile(
            f"class NAME extends Base {{ static int f(int p, int q) {{\n{code}return p;\n}} }}".encode()
        )
        found = [extraction for _, extraction in extractions(Bodies(file), file.members[1])]
        chosen = chance.sample(found, min(6, len(found)))
        for number, source in enumerate(
            [file.source, *(carried_out(file, [(file.members[1], it)]) for it in chosen)]
        ):
            sources[f"M{seed}_{number}"] = source.replace(b"NAME", b"M%d_%d" % (seed, number))
    assert len(sources) > 150
    compile_all(tmp_path, sources | {"Base": RUNNER.encode()})
    printed = run(["java", "-XX:TieredStopAtLevel=1", "-cp", ".", "Base", *sources], tmp_path).stdout
    traces = dict(zip(sources, printed.split(), strict=True))
    assert traces == {name: traces[name.partition("_")[0] + "_0"] for name in sources}


FILLER = "if (n > 0) return;\n" * 6


def proposal(code, head="void f(int n, Log log)", added=()):
    file = JavaFile(f"class A {{ final int size;\n{head} {{\n{code}\n}} }}".encode())
    return best_extraction(Bodies(file), file.members[2], added)


def test_the_block_has_its_parameters_and_its_result():
    extraction = proposal(FILLER + "int sum = 0;\n" + "sum += n;\n" * 7 + FILLER + "use(sum);")
    assert [(value.type, value.text) for value in extraction.parameters] == [(b"int", b"n")]
    assert extraction.result.text == b"sum"


def test_the_name_model_names_a_block_for_what_it_does():
    code = FILLER + "int total = 0;\n" + "total += order.getPrice();\n" * 7 + FILLER + "use(total);"
    file = JavaFile(f"class A {{ void f(int n, Order order) {{\n{code}\n}} }}".encode())
    name = block_name(file, file.members[1], best_extraction(Bodies(file), file.members[1], ()))
    assert b"total" in name.lower() and name not in file.words.text


def test_of_two_like_blocks_the_added_one_is_proposed():
    code = FILLER + "one(n);\n" * 8 + FILLER + "two(n);\n" * 8 + FILLER
    proposals = [proposal(code, added=lines) for lines in (range(9, 17), range(23, 31))]
    assert [{it.name for it in found.statements if it.kind == "call"} for found in proposals] == [
        {b"one"},
        {b"two"},
    ]


@pytest.mark.parametrize(
    ("head", "code"),
    [
        ("void f(int n, int m)", "n += m; m += n;\n" * 8 + FILLER + "use(n, m);"),
        ("A(int n)", "g();\ng();\ng();\nsize = n;\ng();\ng();\ng();\n" + FILLER),
        ("A(int n)", "Math.abs(n);\n" * 8 + "this();\n" + FILLER),
        ("void f(int n)", "class Local {}\n" + FILLER + "new Local();\n" * 8),
    ],
    ids=["two results", "final field", "before this()", "local class"],
)
def test_no_proposal_that_could_not_compile(head, code):
    assert proposal(code, head) is None


def test_a_huge_method_is_quick():
    started = time.process_time()
    assert proposal("if (n > 1) g(n);\nn += g(n);\n" * 1000)
    assert time.process_time() - started < 2
