"""What JSON has no type for is written as an object with one key, its tag: {"$tuple": [1, 2]}."""

import base64
import json
import re
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from course.checking.formula import Formula
from course.checking.frames import Column, Frame

PLAIN_DTYPE = re.compile(r"[<>|]([biufcUS]\d+|[Mm]8\[([YMWDhms]|[mun]s)\])")
AS_THEY_ARE = {type(None), bool, int, float, str}
MAX_ALIKE_KEYS = 1024  # keys with one hash: filling a set takes time in their number squared


def pack(value: Any) -> Any:
    """`value` in JSON's own types. A dataclass with no tag, such as a suite, becomes a dict."""
    if type(value) in AS_THEY_ARE:  # the usual case
        return value
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return {"$objects": [value.shape, pack(list(value.flat))]}
        return {"$array": _pack_array(value)}
    if isinstance(value, np.generic):  # before float, which np.float64 is too
        return {"$scalar": _pack_array(np.asarray(value))}
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, list):
        return [pack(item) for item in value]
    if isinstance(value, dict):
        if all(type(key) is str and not key.startswith("$") for key in value):
            return {key: pack(item) for key, item in value.items()}
        return {"$dict": [[pack(key), pack(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"$tuple": pack(list(value))}
    if isinstance(value, set | frozenset):
        tag = "$set" if isinstance(value, set) else "$frozenset"
        return {tag: sorted(map(pack, value), key=json.dumps)}  # the same text in every process
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, complex):
        return {"$complex": [value.real, value.imag]}
    if isinstance(value, Formula):
        return {"$formula": value.source}
    if isinstance(value, Frame | Column):
        return {"$frame" if isinstance(value, Frame) else "$column": pack(vars(value))}
    if is_dataclass(value):
        return pack(vars(value))
    raise TypeError(f"a value of type {type(value).__name__} is not plain data")


def unpack(item: dict[str, Any]) -> Any:
    """The value that a JSON object stands for. What it holds is unpacked already."""
    if len(item) == 1:
        ((tag, content),) = item.items()
        if tag in READERS:
            return READERS[tag](content)
    return item


def _pack_array(array: np.ndarray) -> list[Any]:
    return [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]


def _read_array(content: Any) -> np.ndarray:
    dtype, shape, data = _listed(content)
    if not PLAIN_DTYPE.fullmatch(dtype):
        raise ValueError("not a plain array")
    array = np.frombuffer(base64.b64decode(data), dtype)
    if array.dtype.kind == "U" and array.view(f"{dtype[0]}u4").max(initial=0) > sys.maxunicode:
        raise ValueError("not text")
    return array.reshape(_listed(shape)).copy()


def _read_objects(content: Any) -> np.ndarray:
    shape, items = _listed(content)
    return np.fromiter(_listed(items), object).reshape(_listed(shape))


def _read_dict(content: Any) -> dict[Any, Any]:
    pairs = [_listed(pair) for pair in _listed(content)]
    _keys([key for key, _ in pairs])
    return dict(pairs)


def _keys(content: Any) -> list[Any]:
    hashes = Counter(str(hash(key)) for key in _listed(content))
    if max(hashes.values(), default=0) > MAX_ALIKE_KEYS:
        raise ValueError("too many keys with one hash")
    return content


def _listed(content: Any) -> list[Any]:
    """Nothing else is walked through: an empty array can claim a billion rows in a few bytes."""
    if not isinstance(content, list):
        raise ValueError("not a list")
    return content


READERS: dict[str, Callable[[Any], Any]] = {
    "$array": _read_array,
    "$objects": _read_objects,
    "$scalar": lambda content: _read_array(content).reshape(())[()],
    "$dict": _read_dict,
    "$tuple": lambda content: tuple(_listed(content)),
    "$set": lambda content: set(_keys(content)),
    "$frozenset": lambda content: frozenset(_keys(content)),
    "$bytes": base64.b64decode,
    "$complex": lambda content: complex(*_listed(content)),
    "$formula": Formula,
    "$frame": lambda fields: Frame(**fields),
    "$column": lambda fields: Column(**fields),
}
