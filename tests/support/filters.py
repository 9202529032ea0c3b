"""Conditions in the command's SQL, on values in the encoding of `cenote read --format jsonl`."""


def literal(kind, value):
    if "BINARY" in kind or kind == "BYTES":
        return f"X'{value}'"
    if isinstance(value, str) and not kind.startswith("DECIMAL"):
        return "'" + value.replace("'", "''") + "'"
    return str(value)


def random_leaf(generator, name, kind, values):
    first, second, third = (literal(kind, generator.choice(values)) for _ in range(3))
    choices = [f"{name} {operator} {first}" for operator in ("=", "=", "=", "<>", "<", "<=", ">", ">=")]
    choices += [f"{name} IN ({first}, {second}, {third})", f"{name} NOT IN ({first}, {second})"]
    choices += [f"{name} BETWEEN {first} AND {second}", f"{name} IS NULL", f"{name} IS NOT NULL"]
    if kind == "STRING":
        choices += [f"{name} LIKE {literal(kind, generator.choice(values)[:2] + '%')}"] * 2
    return generator.choice(choices)


def random_filter(generator, columns, depth=2):
    """`columns` maps each name to its type and the values to compare it with."""
    if depth == 0 or generator.random() < 0.5:
        name = generator.choice(list(columns))
        return random_leaf(generator, name, *columns[name])
    left, right = (random_filter(generator, columns, depth - 1) for _ in range(2))
    return generator.choice([f"({left} AND {right})", f"({left} OR {right})", f"(NOT {left} AND {right})"])
