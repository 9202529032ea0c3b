"""What every form of an installed Cenote must be able to do, in a folder outside the checkout."""

import json
import os
import subprocess
import venv

from support.command import FOREIGN_SETTINGS, Cenote
from support.rows import records

ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "LD_", *FOREIGN_SETTINGS))
}

JOB = """
import json, sys, cenote
assert cenote.__file__.startswith(sys.prefix)
table = cenote.connect(sys.argv[1], json.loads(sys.argv[2])).table("shop.orders")
open("more.csv", "w").write("id,item\\n3,nut\\n")
table.upsert("more.csv")
print(*(row["item"] for row in table.scan()))
"""


def run(*command, **arguments):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **{"env": ENVIRONMENT} | arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fresh_environment(folder):
    """Its bin/ folder. It has no package at all."""
    venv.create(folder / "fresh")
    return folder / "fresh" / "bin"


def command_job(program, folder, *warehouse):
    """Returns the command, bound to a warehouse that has the table shop.orders."""
    command = Cenote(folder, *warehouse)
    command.program = program
    command.environment.pop("PYTHONPATH", None)
    command.create("shop.orders", "id INT, item STRING", ["id"])
    command.write("shop.orders", records("id item", (1, "tea"), (2, "jam")))
    command.write("shop.orders", records("id item", (2, "fig")))
    assert command.read("shop.orders") == records("id item", (1, "tea"), (2, "fig"))
    return command


def whole_job(programs, folder, *warehouse):
    command = command_job(programs / "cenote", folder, *warehouse)
    output = run(programs / "python", "-c", JOB, command.warehouse, json.dumps(command.options), cwd=folder)
    assert (output, command.count("shop.orders")) == ("tea fig nut\n", 3)
