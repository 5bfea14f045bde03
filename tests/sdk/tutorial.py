"""Prints the tutorial as a script: its commands, and the files that its first comments name."""

import re
from pathlib import Path

TUTORIAL = Path(__file__).resolve().parents[2] / "docs/writing-plugins.md"


def blocks() -> list[tuple[str, str]]:
    return re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S)


def script() -> str:
    steps = ["set -eux\n"]
    for language, text in blocks():
        if language == "sh":
            steps.append(text)
        elif language != "cmake":
            steps.append(f"cat >{text.split()[1]} <<'END'\n{text}END\n")
    return "".join(steps)


if __name__ == "__main__":
    print(script())
