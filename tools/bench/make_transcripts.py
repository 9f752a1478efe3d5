"""make_transcripts.py DIR MB [one]: makes up a Claude Code history, and prints its true totals.

With "one", it is all one conversation.
"""

import json
import random
import sys
import uuid
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

Row = dict[str, Any]

SAMPLES = Path(__file__).parents[2] / "tests/e2e/history/transcripts/claude/projects"
ROWS = [json.loads(line) for line in next(SAMPLES.glob("*/aaaa*.jsonl")).read_text().splitlines()]
PROMPT = next(row for row in ROWS if row["type"] == "user")
REPLY = next(row for row in ROWS if row["type"] == "assistant")
RESULT = next(row for row in ROWS if "toolUseResult" in row)

rng = random.Random(1)
WORDS = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(30000)]
PROSE = rng.choices(WORDS, [1 / (rank + 1) for rank in range(len(WORDS))], k=10**6)


def say(count: int) -> str:
    start = rng.randrange(len(PROSE) - count)
    return " ".join(PROSE[start:start + count])


def new_id() -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def write_sitting(account: Path, session: str, project: str, begun: datetime,
                  total: Counter[str]) -> None:
    rows: list[Row] = []

    def add(base: Row, **more: Any) -> None:
        time = f"{begun + timedelta(seconds=len(rows)):%Y-%m-%dT%H:%M:%S}.000Z"
        rows.append({**base, "parentUuid": rows[-1]["uuid"] if rows else None, "uuid": new_id(),
                     "sessionId": session, "cwd": f"/home/dev/{project}", "timestamp": time, **more})

    for step in range(rng.randint(10, 130)):
        if step % 10 == 0:
            add(PROMPT, message={"role": "user", "content": say(40)})
        tokens = {"input_tokens": rng.randint(1, 50),
                  "cache_read_input_tokens": rng.randint(10**4, 2 * 10**5),
                  "cache_creation_input_tokens": (written := rng.randint(100, 5000)),
                  "output_tokens": rng.randint(20, 2000)}
        usage = {**REPLY["message"]["usage"], **tokens, "cache_creation": {
            "ephemeral_1h_input_tokens": written, "ephemeral_5m_input_tokens": 0}}
        name, output = new_id(), say(rng.randint(20, 600))
        text = {"type": "text", "text": say(50)}
        call = {"type": "tool_use", "id": f"toolu_{name}", "name": "Bash", "input": {"command": say(8)}}
        for block in (text, call):
            message = {**REPLY["message"], "id": f"msg_{name}", "usage": usage, "content": [block]}
            add(REPLY, requestId=f"req_{name}", message=message)
        result = {"type": "tool_result", "tool_use_id": f"toolu_{name}", "content": output}
        add(RESULT, toolUseResult={"stdout": output, "stderr": ""},
            message={"role": "user", "content": [result]})
        total["tokens"] += sum(tokens.values())

    folder = account / f"projects/-home-dev-{project}"
    folder.mkdir(parents=True, exist_ok=True)
    lines = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    with (folder / f"{session}.jsonl").open("a") as file:
        total.update(sittings=1, bytes=file.write(lines))


if __name__ == "__main__":
    totals: Counter[str] = Counter()
    while totals["bytes"] < int(sys.argv[2]) * 10**6:
        if sys.argv[3:] == ["one"]:
            start = datetime(2026, 9, 1) + timedelta(hours=totals["sittings"])
            write_sitting(Path(sys.argv[1]), str(uuid.UUID(int=1)), "p0", start, totals)
        else:
            # As in life, files are made in the order of their dates.
            day = 1 + 25 * totals["bytes"] // (int(sys.argv[2]) * 10**6)
            write_sitting(Path(sys.argv[1]), new_id(), f"p{rng.randrange(20)}",
                          datetime(2026, 12, day, 10), totals)
    print(json.dumps(totals))
