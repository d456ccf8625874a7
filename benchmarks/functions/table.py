"""The timings as a Markdown table."""

HEADER = ["Function", "Python, cold", "warm", "R, cold", "warm", "Shell", "Fastest peer", "Times as fast"]


def markdown(cases, cells):
    rows = [HEADER, ["---"] * len(HEADER)]
    for case in cases:
        if case.name not in cells:
            continue
        own = cells[case.name]
        name = _code(case.name)
        times = [
            _time(own.get(interface), kind) for interface in ("python", "r") for kind in ("cold", "warm")
        ]
        rows.append(
            [name, *times, _time(own.get("shell"), "cold"), *_against(case, own.get("python", {}), cells)]
        )
    return "\n".join(f"| {' | '.join(row)} |".replace("  ", " ") for row in rows)


def _code(name):
    if name.startswith("get."):
        return f"`get`: {name.replace('get.', '')}"
    function = name.split()[0].rstrip(",:")
    return f"`{function}`{name.removeprefix(function)}"


def _number(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}" if value >= 0.001 else "0.001"


def _time(cell, kind):
    if cell is None or cell.get(kind, 0) is None:
        return ""
    return _number(cell[kind]) if kind in cell else f"> {cell['over']}" if "over" in cell else "refused"


def _against(case, ours, cells):
    """The fastest peer with its time, and that over Python's warm time."""
    found = []
    for name in case.peers:
        cell = cells.get(single := name.removeprefix("10 × "), {}).get("peer", {})
        if seconds := cell.get("warm", cell.get("over")):
            found.append((seconds * (1 if single == name else 10), "> " * ("over" in cell), name))
    if not found:
        return "", ""
    seconds, over, name = min(found)
    own = ours.get("warm") or ours.get("first")
    return f"{name}: {over}{_number(seconds)}", over + _number(seconds / own) if own else ""
