"""The record of what has been released. `./dev record` runs this file, which adds lines and never removes one."""

from pathlib import Path

from release import c_surface, command_surface, python_surface, route_surface

FOLDER = Path(__file__).with_name("record")
SURFACES = {"c": c_surface, "command": command_surface, "python": python_surface, "routes": route_surface}


def recorded(name):
    return set((FOLDER / f"{name}.txt").read_text().splitlines())


def add_new_lines():
    for name, surface in SURFACES.items():
        old, now = recorded(name), surface.lines()
        (FOLDER / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(old | now)))
        print(f"{name}: {len(now - old)} added", *(f"  broken: {line}" for line in sorted(old - now)), sep="\n")


if __name__ == "__main__":
    add_new_lines()
