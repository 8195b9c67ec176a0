"""Turns a member's body into three-address statements and their control flow."""

from tree_sitter import Node

from jitreview.java.file import JavaFile
from jitreview.java.flow import BREAK, CONTINUE, RETURN, THROW, YIELD
from jitreview.java.lowering_values import NOTHING, Step, ValueLowering, first_part, run
from jitreview.java.members import Member, text_of
from jitreview.java.outline import Outline, declared_type, element_type, owner_of, parameters_of, type_text
from jitreview.java.statements import UNKNOWN, Body, Statement, Value


class Bodies:
    """The bodies of one file's methods, constructors and initializers, each made once."""

    def __init__(self, file: JavaFile) -> None:
        self.outline = Outline(file)
        self._made: dict[int, Body] = {}

    def of(self, member: Member) -> Body:
        if member.node.id not in self._made:
            lowering = _Lowering(self.outline, owner_of(member.symbol))
            run(lowering.member(member))
            self._made[member.node.id] = lowering.flow.body
        return self._made[member.node.id]


class _Lowering(ValueLowering):
    def __init__(self, classes: Outline, owner: str) -> None:
        super().__init__(classes, owner)
        # The labels of the loop that comes next, and the results of the switch expressions around.
        self._labels: list[bytes] = []
        self._yielded: list[Value] = []

    def member(self, member: Member) -> Step:
        node = member.node
        self._add("entry", node)
        if member.kind == "initializer":
            yield self._function(None, node if node.type == "block" else node.named_children[-1])
        elif member.kind in ("method", "constructor"):
            yield self._function(node.child_by_field_name("parameters"), node.child_by_field_name("body"))
        self.flow.add(Statement("exit", b"", (), None, node.end_byte))

    def _function(self, parameters: Node | None, body: Node | None) -> Step:
        scope = len(self._hidden)
        self.flow.enter((RETURN, THROW))
        for name, written in parameters_of(parameters, self._code):
            self._add("parameter", name, to=self._declare(name, written, "parameter"))
        value = yield self.lower(body)
        if body and value:
            self._add("return", body, value)
        self.flow.leave_and_join()
        self._close_scope(scope)

    def _deferred(self, node: Node, body: Node | None) -> Step:
        """Code that may run here or never, and that sees the variables around it."""
        result = self._temporary(UNKNOWN)
        head = self._add("lambda", node, name=self._text(node, "name"), to=result)
        yield self._function(node.child_by_field_name("parameters"), body)
        self.flow.ends.append(head)
        return result

    def _lambda_expression(self, node: Node) -> Step:
        return self._deferred(node, node.child_by_field_name("body"))

    _method_declaration = _constructor_declaration = _lambda_expression

    def _class_declaration(self, node: Node) -> Step:
        yield self._part(node, "body")

    _record_declaration = _class_declaration

    def _class_body(self, node: Node) -> Step:
        # The fields of a local or anonymous class pass for locals, and all its methods see them.
        return self._sequence(sorted(node.named_children, key=lambda part: part.type != "field_declaration"))

    def _block(self, node: Node) -> Step:
        return self._sequence(node.named_children)

    _constructor_body = _block

    def _sequence(self, nodes: list[Node]) -> Step:
        scope = len(self._hidden)
        for node in nodes:
            yield self._perform(node)
        self._close_scope(scope)

    def _perform(self, node: Node | None) -> Step:
        """Lowers a statement, or an expression whose value is dropped."""
        if node and node.type == "expression_statement":
            node = first_part(node)
        if node is None:
            return
        if node.type == "update_expression":
            yield self._update_expression(node, is_dropped=True)
        elif node.type == "switch_expression":
            yield self._switch(node, None)
        else:
            value, statements = (yield self.lower(node)), self.flow.body.statements
            if value and value is self._fresh is statements[-1].target:
                statements[-1] = statements[-1]._replace(target=None)
                self._temporaries -= 1

    def _local_variable_declaration(self, node: Node) -> Step:
        for declarator in node.children_by_field_name("declarator"):
            yield self._define(node, declarator)

    _field_declaration = _local_variable_declaration

    def _define(self, declaration: Node, declarator: Node) -> Step:
        name, start = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        value = yield self.lower(start)
        if name:
            variable = self._declare(name, declared_type(declaration, declarator, self._code) or value.type)
            if start:
                self._assign(declarator, variable, value)
            else:
                self._add("declare", declarator, to=variable)

    def _if_statement(self, node: Node) -> Step:
        scope, alternative = len(self._hidden), node.child_by_field_name("alternative")
        otherwise = yield self._test(node.child_by_field_name("condition"))
        yield self._perform(node.child_by_field_name("consequence"))
        # What a pattern binds outlives the branch where the test is negated.
        if len(self._hidden) > scope and b"!(" not in self._text(node, "condition"):
            self._close_scope(scope)
        done, self.flow.ends = self.flow.ends, otherwise
        yield self._perform(alternative)
        self.flow.ends += done

    def _labeled_statement(self, node: Node) -> Step:
        label = text_of(node.children[0], self._code)
        self._labels.append(label)
        self.flow.enter((BREAK + label,))
        yield self._perform(node.children[-1])
        self.flow.leave_and_join()
        self._labels.clear()

    def _loop(self, node: Node) -> Step:
        flow, scope, keyword = self.flow, len(self._hidden), node.children[0].type.encode()
        again = [CONTINUE + label for label in (b"", *self._labels)]
        self._labels.clear()
        for start in node.children_by_field_name("init"):
            yield self._perform(start)
        items, name = (yield self._part(node, "value")), node.child_by_field_name("name")
        head, finished = self._add("loop", node, name=keyword), []
        if name:
            item = self._declare(name, declared_type(node, node, self._code) or element_type(items.type))
            finished = [self._add("next", name, items, to=item)]
        elif keyword != b"do":
            finished = yield self._test(node.child_by_field_name("condition"))
        flow.enter((BREAK, *again))
        yield self._perform(node.child_by_field_name("body"))
        jumps = flow.leave()
        flow.ends += [end for jump in again for end in jumps.get(jump, ())]
        for update in node.children_by_field_name("update"):
            yield self._perform(update)
        if keyword == b"do":
            finished = yield self._test(node.child_by_field_name("condition"))
        flow.lead_to(head)
        flow.ends = finished + jumps.get(BREAK, [])
        if keyword == b"for":
            self._close_scope(scope)

    _for_statement = _enhanced_for_statement = _while_statement = _do_statement = _loop

    def _switch_expression(self, node: Node) -> Step:
        self._yielded.append(self._temporary(UNKNOWN))
        yield self._switch(node, self._yielded[-1])
        return self._yielded.pop()

    def _switch(self, node: Node, result: Value | None) -> Step:
        flow, scope, cases = self.flow, len(self._hidden), node.child_by_field_name("body")
        selector = yield self._part(node, "condition")
        head, covers_all, done = self._add("switch", node, selector), result is not None, list[int]()
        flow.ends = []
        flow.enter((YIELD,) if result else (BREAK,))
        for case in cases.named_children if cases else ():
            is_rule = case.type == "switch_rule"
            for part in case.named_children:
                if part.type == "switch_label":
                    flow.ends.append(head)
                    covers_all |= yield self._case(part, selector, done)
                elif result and is_rule and part.type == "expression_statement":
                    self._add("copy", part, (yield self.lower(first_part(part))), to=result)
                else:
                    yield self._perform(part)
            if is_rule:
                done += flow.ends
                flow.ends = []
                self._close_scope(scope)
        flow.leave_and_join()
        flow.ends += done if covers_all else [*done, head]
        self._close_scope(scope)

    def _case(self, label: Node, selector: Value, refused: list[int]) -> Step:
        """Gives whether the label shows that the switch leaves no value out."""
        parts = {part.type: part for part in label.named_children}
        texts = [b"".join(text_of(part, self._code).split()) for part in label.children[1:] if part.is_named]
        is_default = not texts or texts[-1] == b"default"
        # A bare name here is an enum's constant, never a variable.
        constants = [Value("constant", text, selector.type) for text in texts if text != b"default"]
        self._add("case", label, *(() if "pattern" in parts else constants), name=b"default" * is_default)
        if "pattern" in parts:
            self._bind(parts["pattern"], selector)
        if "guard" in parts:
            refused += yield self._test(first_part(parts["guard"]))
        return is_default or "pattern" in parts

    def _jump(self, node: Node) -> Value:
        keyword = node.children[0].type.encode()
        self._add("jump", node, name=keyword)
        self.flow.jump(keyword + (b"" if keyword == YIELD else text_of(first_part(node), self._code)))
        return NOTHING

    _continue_statement = _break_statement = _jump

    def _yield_statement(self, node: Node) -> Step:
        value = yield self.lower(first_part(node))
        self._add("copy", node, value, to=self._yielded[-1] if self._yielded else None)
        self._jump(node)

    def _return_statement(self, node: Node) -> Step:
        keyword = node.children[0].type
        self._add(keyword, node, *(yield self._all(node.named_children)))
        self.flow.jump(keyword.encode())

    _throw_statement = _return_statement

    def _assert_statement(self, node: Node) -> Step:
        self._add("assert", node, *(yield self._all(node.named_children)))

    def _synchronized_statement(self, node: Node) -> Step:
        self._add("lock", node, (yield self.lower(first_part(node))))
        yield self._part(node, "body")

    def _try_statement(self, node: Node) -> Step:
        flow, scope, parts = self.flow, len(self._hidden), node.named_children
        catches = [part for part in parts if part.type == "catch_clause"]
        cleanup = flow.enter(None) if parts[-1].type == "finally_clause" else None
        attempt = flow.enter((THROW,)) if catches else None
        head, resources = self._add("try", node), node.child_by_field_name("resources")
        for resource in resources.named_children if resources else ():
            if resource.child_by_field_name("value"):
                yield self._define(resource, resource)
            else:
                self._add("call", resource, (yield self.lower(first_part(resource))), name=b"close")
        yield self._part(node, "body")
        self._close_scope(scope)
        if attempt:
            done, flow.ends = flow.ends, [head, *flow.leave().get(THROW, ())]
            flow.handle(attempt)
            for clause in catches:
                caught = self._catch(clause)
                yield self._part(clause, "body")
                self._close_scope(scope)
                done += flow.ends
                flow.ends = [caught]
            flow.ends = done
        if cleanup:
            completes, held_up = bool(flow.ends), flow.leave()
            flow.ends += [end for ends in held_up.values() for end in ends] + ([] if catches else [head])
            flow.handle(cleanup)
            self._add("finally", parts[-1])
            yield self.lower(first_part(parts[-1]))
            ends = flow.ends
            for jump in held_up or (() if completes else (THROW,)):
                flow.ends = ends
                flow.jump(jump)
            flow.ends = ends if completes else []

    _try_with_resources_statement = _try_statement

    def _catch(self, clause: Node) -> int:
        parameter = clause.named_children[0]
        name = parameter.child_by_field_name("name")
        types = [part for part in parameter.named_children if part.type == "catch_type"]
        written = type_text(types[0], self._code) if types else UNKNOWN
        # `A | B` is no type that a variable could be declared with.
        variable = self._declare(name, UNKNOWN if b"|" in written else written) if name else NOTHING
        return self._add("catch", clause, name=written, to=variable)
