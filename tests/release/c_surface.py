"""What a C program can rely on, one fact a line. Names come from the headers, and numbers from the compiler."""

import re
import subprocess
import tempfile
from pathlib import Path

from support import BUILD, ROOT

# Only the library makes this one, so it may grow as those with `struct_size` do.
GROWING = {"cenote_progress"}
# These change with each version, or with each new field.
VALUES_THAT_MOVE = re.compile(r"CENOTE_VERSION_\w+|\w+_INIT|CENOTE_API")
TYPE_WORDS = r"(?:const |struct )*\w+"


def output(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def type_of(parameter):
    """A parameter's name is free to change."""
    base, stars = re.match(rf"\s*({TYPE_WORDS}) ?((?:\*(?:const )?)*)", parameter).groups()
    return f"{base} {stars}".strip()


def prototype(result, parameters):
    return f"{result.strip()} ({', '.join(map(type_of, parameters.split(',')))})"


def fields_of(body):
    """The name and the type of each."""
    for declaration in filter(None, map(str.strip, body.split(";"))):
        if callback := re.fullmatch(r"(.*?)\(\*(\w+)\)\((.*)\)", declaration):
            yield callback[2], prototype(callback[1], callback[3])
            continue
        base, declarators = re.fullmatch(rf"({TYPE_WORDS}) (.*)", declaration).groups()
        for declarator in declarators.split(", "):
            stars, name, size = re.fullmatch(r"(.*?)(\w+)(\[\d+\])?", declarator).groups("")
            yield name, f"{base} {stars}{size}".strip()


def facts_of(text, exported):
    """Each is a printf format, and C expressions for it."""
    text = re.sub(r"/\*.*?\*/|\\\n", " ", text, flags=re.DOTALL)
    for name in re.findall(r"^#define (\w+) +\S", text, re.MULTILINE):
        if VALUES_THAT_MOVE.fullmatch(name):
            yield (f"macro {name}",)
        elif re.search(rf'#define {name} +"', text):
            yield f"macro {name} = '%s'", name
        else:
            yield f"macro {name} = %lld", f"(long long){name}"
    text = " ".join(re.sub(r"^#.*", "", text, flags=re.MULTILINE).split())
    for result, name, parameters in re.findall(r"CENOTE_API ([^;(]*?)(\w+)\(([^;]*)\);", text):
        if name in exported:
            yield (f"function {name}: {prototype(result, parameters)}",)
    for result, name, parameters in re.findall(r"typedef ([^;(]*?)\(\*(\w+)\)\(([^;]*)\);", text):
        yield (f"callback {name}: {prototype(result, parameters)}",)
    for name in re.findall(r"typedef struct \w+ (\w+);", text):
        yield (f"handle {name}",)
    for body, name in re.findall(r"enum \{([^}]*)\} ?(\w*);", text):
        for member in re.findall(r"CENOTE_\w+", body):
            yield f"{name or 'constant'} {member} = %d", member
    for tag, body, name in re.findall(r"(struct \w*) ?\{([^}]*)\} ?(\w*);", text):
        name, fields = name or tag, dict(fields_of(body))
        if "struct_size" not in fields and name not in GROWING:
            yield f"{name} has %zu bytes", f"sizeof({name})"
        for field in fields.keys() - {"reserved"}:
            yield f"{name}.{field} at %zu: {fields[field]}", f"offsetof({name}, {field})"


def lines(include=ROOT / "include", library=BUILD / "libcenote.so"):
    exported = set(output("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split())
    prints = [
        ", ".join([f'"{header.name}: {form}\\n"', *values])
        for header in Path(include).glob("cenote/*.h")
        for form, *values in facts_of(header.read_text(), exported)
    ]
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "facts.c"), Path(folder, "facts")
        body = "".join(f"printf({each});\n" for each in prints)
        source.write_text(f"#include <cenote/cenote.h>\n#include <stdio.h>\nint main(void) {{\n{body}}}\n")
        output("cc", f"-I{include}", source, "-o", program)
        found = set(output(program).splitlines())
    return found | {"soname " + re.search(r"SONAME.*\[(.*)\]", output("readelf", "--dynamic", library))[1]}
