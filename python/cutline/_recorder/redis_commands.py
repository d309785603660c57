"""Which arguments of a Redis command are keys. The others are never recorded."""

from collections.abc import Sequence

from .accesses import text_of


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYLESS = _names(
    "ACL AUTH BGREWRITEAOF BGSAVE CLIENT CLUSTER COMMAND CONFIG DBSIZE DEBUG DISCARD ECHO EXEC FLUSHALL FLUSHDB "
    "FUNCTION HELLO INFO KEYS LASTSAVE LATENCY MEMORY MODULE MULTI OBJECT PING PUBLISH PUBSUB QUIT RANDOMKEY "
    "READONLY READWRITE RESET ROLE SAVE SCAN SCRIPT SELECT SHUTDOWN SLOWLOG SPUBLISH SWAPDB TIME UNWATCH WAIT "
    "WATCH XGROUP XINFO"
)
_ONLY_KEYS = _names(
    "DEL EXISTS MGET PFCOUNT PFMERGE RENAME RENAMENX RPOPLPUSH SDIFF SDIFFSTORE SINTER SINTERSTORE SUNION "
    "SUNIONSTORE TOUCH UNLINK"
)
_TWO_KEYS = _names("BLMOVE BRPOPLPUSH COPY GEOSEARCHSTORE LCS LMOVE SMOVE ZRANGESTORE")
_KEYS_AND_TIMEOUT = _names("BLPOP BRPOP BZPOPMAX BZPOPMIN")
_COUNT_FIRST = _names("LMPOP SINTERCARD ZDIFF ZINTER ZINTERCARD ZMPOP ZUNION")
_COUNT_SECOND = _names("BLMPOP BZMPOP EVAL EVALSHA EVALSHA_RO EVAL_RO FCALL FCALL_RO")
_TARGET_AND_COUNT = _names("ZDIFFSTORE ZINTERSTORE ZUNIONSTORE")


class Command:
    __slots__ = ("arguments", "keys", "name")

    def __init__(self, words: Sequence[object]) -> None:
        name, *others = text_of(words[0]).upper().split()
        self.arguments: Sequence[object] = [*others, *words[1:]]
        is_claim = name == "SET" and any(word in ("NX", b"NX", "nx") for word in self.arguments[2:])
        self.name = "SETNX" if is_claim else name
        self.keys = tuple(map(text_of, self._keys()))

    def _keys(self) -> Sequence[object]:
        name, words = self.name, self.arguments
        if name in _KEYLESS:
            return ()
        if name in _ONLY_KEYS:
            return words
        if name in _TWO_KEYS:
            return words[:2]
        if name in _KEYS_AND_TIMEOUT:
            return words[:-1]
        if name in _COUNT_FIRST:
            return _counted(words)
        if name in _COUNT_SECOND:
            return _counted(words[1:])
        if name in _TARGET_AND_COUNT:
            return [words[0], *_counted(words[1:])]
        if name in ("MSET", "MSETNX"):
            return words[::2]
        if name == "BITOP":
            return words[1:]
        if name in ("XREAD", "XREADGROUP"):
            start = next((at + 1 for at, word in enumerate(words) if text_of(word).upper() == "STREAMS"), len(words))
            return words[start : (start + len(words)) // 2]
        return words[:1]


def _counted(words: Sequence[object]) -> Sequence[object]:
    count = text_of(words[0]) if words else ""
    return words[1 : 1 + int(count)] if count.isdigit() else ()
