"""Checks the export in this file's folder: python3 check.py KEY. README.txt explains it."""

import json
import subprocess
import sys
import tempfile
from base64 import b64decode
from hashlib import sha256
from pathlib import Path

HERE = Path(__file__).parent
ED25519_KEY_IN_DER = bytes.fromhex("302a300506032b6570032100")


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"Not verified: {what}")


def hash_line(line: bytes) -> bytes:
    return sha256(b"\0" + line).digest()


def join(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def leaf_of(line: bytes) -> bytes:
    event = json.loads(line)
    stated = event.get("erased") or event.get("withheld")
    return b64decode(stated["leaf"]) if stated else hash_line(line)


def size_and_root(head: bytes) -> tuple[int, bytes]:
    _, size, root = head.split(b"\n")[:3]
    return int(size), b64decode(root)


def check_signature(head: bytes, key: str) -> None:
    text, signatures = head.split(b"\n\n")
    require(key.count("+") >= 2, "that is neither a key nor a file that has one")
    public = b64decode(key.strip().split("+", 2)[2])[1:]
    signature = b64decode(signatures.split()[2])[4:]
    with tempfile.TemporaryDirectory() as folder:
        files = {"key": ED25519_KEY_IN_DER + public, "text": text + b"\n", "signature": signature}
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        command = "openssl pkeyutl -verify -pubin -keyform DER -inkey key -rawin -in text -sigfile signature"
        ran = subprocess.run(command.split(), cwd=folder, capture_output=True, check=False)
    require(ran.returncode == 0, "that key did not sign the head")


class Tree:
    """The whole subtrees of the leaves so far, each with its number of leaves."""

    def __init__(self) -> None:
        self.peaks: list[tuple[int, bytes]] = []
        self.size = 0

    def add(self, node: bytes, count: int = 1) -> None:
        self.size += count
        while self.peaks and self.peaks[-1][0] == count:
            node, count = join(self.peaks.pop()[1], node), 2 * count
        self.peaks.append((count, node))

    def add_up_to(self, end: int, hashes: list[str]) -> None:
        for text in hashes:
            require(self.size < end, "the proof has too many hashes")
            most = 1 << ((end - self.size).bit_length() - 1)
            self.add(b64decode(text), min(most, self.size & -self.size or most))
        require(self.size == end, "the proof has too few hashes")

    def root(self) -> bytes:
        node = self.peaks[-1][1]
        for _, left in reversed(self.peaks[:-1]):
            node = join(left, node)
        return node


def climb(place: int, last: int, node: bytes, path: list[bytes]) -> tuple[bytes, bytes]:
    """From a node to the roots: of the tree that ends with the node, and of the whole."""
    older = node
    for other in path:
        if place % 2 == 1 or place == last:
            older, node = join(other, older), join(other, node)
            while place > 0 and place % 2 == 0:
                place, last = place // 2, last // 2
        else:
            node = join(node, other)
        place, last = place // 2, last // 2
    require(last == 0, "a path to the root is too short")
    return older, node


def check_earlier_head(file: Path, size: int, root: bytes) -> None:
    old_size, old_root = size_and_root(file.read_bytes())
    path = [b64decode(text) for text in file.with_suffix(".proof").read_text().split()]
    if old_size & (old_size - 1) == 0:
        path.insert(0, old_root)
    place, last = old_size - 1, size - 1
    while place % 2 == 1:
        place, last = place // 2, last // 2
    require(climb(place, last, path[0], path[1:]) == (old_root, root), f"the head does not extend {file.name}")


def main(key: str) -> None:
    head = (HERE / "head").read_bytes()
    check_signature(head, key)
    size, root = size_and_root(head)
    proof = json.loads((HERE / "proof.json").read_bytes())
    window = (HERE / "events.ndjson").read_bytes().split(b"\n")[:-1]
    before, after = ([proof[name].encode()] if name in proof else [] for name in ("line_before", "line_after"))
    lines = before + window + after

    tree = Tree()
    tree.add_up_to(proof["first_seq"] - 1 - len(before), proof["left"])
    for line in lines:
        tree.add(leaf_of(line))
        require(json.loads(line)["seq"] == tree.size, f"event {tree.size} is missing")
    require(bool(before) or proof["first_seq"] == 1, "the event before the window is missing")
    require(bool(after) or tree.size == size, "the event after the window is missing")
    tree.add_up_to(size, proof["right"])
    require(tree.root() == root, "the events do not have the signed root")
    since, until = proof.get("since", ""), proof.get("until", "")
    require(all(json.loads(line)["time"] < since for line in before), "the window starts late")
    require(all(json.loads(line)["time"] >= until > "" for line in after), "the window ends early")

    for proved in proof.get("erasures", []):
        line = proved["line"].encode()
        path = [b64decode(text) for text in proved["inclusion"]]
        require(climb(json.loads(line)["seq"] - 1, size - 1, hash_line(line), path)[1] == root, "an erasure is not in the log")
        lines.append(line)
    events = [(json.loads(line), line) for line in lines]
    erasures = [event for event, _ in events if event.get("type") == "log_erased" and "erased" not in event]
    listed = {b64decode(text) for event in erasures for _, text in event["data"]["lines"]}
    erased = [line for event, line in events if "erased" in event]
    require(all(hash_line(line) in listed for line in erased), "no erasure lists a line that is erased")
    for file in sorted(HERE.glob("stamps/*.head")):
        check_earlier_head(file, size, root)

    withheld = sum("withheld" in json.loads(line) for line in window)
    print(f"Verified: {len(window)} events, from {since or 'the start'} up to {until or 'the head'}.")
    print(f"Erased: {len(erased)}. Withheld, with nothing proved about them: {withheld}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).read_text() if Path(sys.argv[1]).is_file() else sys.argv[1])
