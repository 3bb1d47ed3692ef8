"""Write the files that took an hour at the robot to make."""

import json
from pathlib import Path
from typing import Any

from planproof.verifier.files.writing import write_whole


def write_json(path: Path, entries: dict[str, Any]) -> None:
    """One entry a line, and one line for each row of a matrix."""

    def spelled(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], list):
            rows = ",\n".join(f"    {json.dumps(row)}" for row in value)
            return f"[\n{rows}\n  ]"
        return json.dumps(value)

    lines = ",\n".join(
        f"  {json.dumps(key)}: {spelled(value)}" for key, value in entries.items()
    )
    write_whole(path, f"{{\n{lines}\n}}\n", durable=True)
