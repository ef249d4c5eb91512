"""Rebuild what a student's process or file claims, so that only well-formed data goes further."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any, get_args

from autograder.digests import digest
from autograder.sandbox.job import Failure, Origin, Reply
from autograder.sandbox.outputs import BITMAPS, KEPT_TYPES
from course.checking.call import Kind, Outcome
from course.checking.plain import loads, plain

BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
MAX_FINDINGS = 2000  # characters
SMALL = 50_000  # bytes
KINDS = {kind: kind for kind in get_args(Kind)}
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)


def read_reply(line: bytes) -> Reply | None:
    """Right answers mostly send the very same line, so the small ones are remembered."""
    if len(line) >= SMALL:
        return _read(line)
    reply = _remembered(line)
    return reply and replace(reply)  # each step has a reply of its own


@lru_cache(maxsize=300)
def _remembered(line: bytes) -> Reply | None:
    return _read(line)


def _read(line: bytes) -> Reply | None:
    try:
        reply = loads(line)
        outcomes = [
            Outcome(KINDS[o["kind"]], plain(o["value"]), int(o["line"] or 0), _code(o))
            for o in reply.get("outcomes", [])
        ]
        outputs = well_formed(reply.get("outputs", []))
        failures = list(map(_failure, reply["failures"]))
        caught = list(map(_failure, reply["caught"]))
        findings = text(reply.get("findings", ""))[:MAX_FINDINGS]
    except MALFORMED:
        return None
    return Reply(outputs, failures, outcomes, caught, findings=findings, digest=digest(line))


def _code(outcome: dict[str, Any]) -> str:
    return text(outcome.get("code", ""))[:500]


def _failure(claim: Any) -> Failure:
    said, subject = text(claim["said"])[:500], text(claim["subject"])[:300]
    return Failure(said, Origin(claim["origin"]), subject, int(claim["line"]))


def well_formed(outputs: Any) -> list[dict[str, Any]]:
    """Valid notebook outputs. Their markup is still the student's: see `autograder.markup`."""
    kept: list[dict[str, Any]] = []
    for output in outputs:
        kind = output["output_type"]
        if kind == "stream":
            name = "stderr" if output["name"] == "stderr" else "stdout"
            kept.append({"output_type": kind, "name": name, "text": text(output["text"])})
        elif kind == "error":
            saved = f"{text(output.get('ename', ''))}: {text(output.get('evalue', ''))}"
            kept.append(error_output(text(output.get("text", saved))))
        elif kind in ("display_data", "execute_result"):
            data = {m: text(value) for m, value in output["data"].items() if m in KEPT_TYPES}
            data = {m: v for m, v in data.items() if m not in BITMAPS or BASE64.fullmatch(v)}
            count = {"execution_count": None} if kind == "execute_result" else {}
            kept.append({"output_type": kind, "data": data, "metadata": {}, **count})
    return kept


def error_output(message: str) -> dict[str, Any]:
    name, _, value = message.strip().rpartition("\n")[2].partition(": ")
    return {"output_type": "error", "ename": name, "evalue": value, "traceback": [message]}


def text(value: Any) -> str:
    """Notebooks store text whole or as a list of lines. Lone surrogates can't be saved again."""
    return (value if isinstance(value, str) else "".join(value)).encode(errors="replace").decode()
