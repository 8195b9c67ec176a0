"""A method as typed three-address statements, joined into a control-flow graph.

`total += price(item) * 2` reads as `$1 = call price(this, item)`, `$2 = binary *($1, 2)` and
`total = binary +(total, $2)`. `lowering.Bodies` makes them; `dependence` says what each depends on.

| Kind                    | Name               | Operands                                     |
|-------------------------|--------------------|----------------------------------------------|
| `entry`, `exit`         |                    |                                              |
| `parameter`             |                    | (also of a lambda)                           |
| `declare`               |                    | (a local without a value)                    |
| `copy`                  |                    | value                                        |
| `unary`, `binary`       | operator           | one or two values                            |
| `cast`, `instanceof`    | type               | value                                        |
| `bind`                  |                    | the value that a pattern takes apart         |
| `call`                  | method             | receiver, arguments                          |
| `new`                   | class              | arguments                                    |
| `array`                 |                    | lengths or elements                          |
| `load`, `store`         | field              | object, and the value to store               |
| `element`, `put`        |                    | array, index, and the value to put           |
| `reference`             | method             | receiver                                     |
| `lambda`                | method, if named   | (its body follows, as code that may be run)  |
| `branch`                |                    | condition                                    |
| `loop`                  | keyword            | (the head that each round returns to)        |
| `next`                  |                    | what a for-each loop runs over               |
| `switch`, `case`        | `default` or empty | selector; constants                          |
| `jump`                  | keyword            | (`break`, `continue`, `yield`)               |
| `return`, `throw`       |                    | value, if any                                |
| `try`, `catch`          | caught type        |                                              |
| `finally`               |                    |                                              |
| `assert`, `lock`        |                    | condition and message; monitor               |
"""

from typing import NamedTuple

KINDS = (
    *("entry", "exit", "parameter", "declare", "copy", "unary", "binary", "cast", "instanceof", "bind"),
    *("call", "new", "array", "load", "store", "element", "put", "reference", "lambda"),
    *("branch", "loop", "next", "switch", "case", "jump", "return", "throw"),
    *("try", "catch", "finally", "assert", "lock"),
)
UNKNOWN = b""


class Value(NamedTuple):
    # `parameter`, `local`, `temporary`, `field` (of this object, or static), `constant`, `this` or `class`.
    kind: str
    text: bytes
    # As written, without needless spaces. UNKNOWN where only a compiler could tell.
    type: bytes
    # The offset of a local's or parameter's name, which tells apart two of one name.
    declared_at: int = -1

    @property
    def is_local(self) -> bool:
        return self.declared_at >= 0


class Statement(NamedTuple):
    kind: str
    name: bytes
    operands: tuple[Value, ...]
    target: Value | None
    # The offset of the code that it stands for.
    start: int

    @property
    def type(self) -> bytes:
        return self.target.type if self.target else UNKNOWN

    def __str__(self) -> str:
        target = b"%b %b = " % (self.type or b"?", self.target.text) if self.target else b""
        operands = b"(%b)" % b", ".join(value.text for value in self.operands) if self.operands else b""
        action = b" ".join(filter(None, (self.kind.encode(), self.name)))
        return (target + action + operands).decode(errors="replace")


class Body(NamedTuple):
    """Parallel lists with one entry for each statement. The first is `entry` and the last is `exit`."""

    statements: list[Statement]
    # What may run next. A `try` leads to its body and to its first handler.
    successors: list[list[int]]
    # The `catch` or `finally` that takes over if the statement throws.
    handlers: list[int | None]

    def predecessors(self) -> list[list[int]]:
        before: list[list[int]] = [[] for _ in self.statements]
        for index, following in enumerate(self.successors):
            for successor in following:
                before[successor].append(index)
        return before
