"""Reads a whole store, by other means than the product's."""

import redis

from runtime.embedded import EmbeddedServer

READERS = {
    b"string": lambda client, key: client.get(key),
    b"hash": lambda client, key: client.hgetall(key),
    b"list": lambda client, key: client.lrange(key, 0, -1),
    b"set": lambda client, key: sorted(client.smembers(key)),
    b"zset": lambda client, key: dict(client.zrange(key, 0, -1, withscores=True)),
    b"stream": lambda client, key: dict(client.xrange(key)),
    b"none": lambda client, key: None,
}


def client_of(site):
    return redis.Redis.from_url(site.env.get("INTENTD_REDIS_URL") or EmbeddedServer(site.home).url)


def everything(site):
    """From each key to what it holds and when it expires."""
    with client_of(site) as client:
        return {
            key.decode(errors="surrogateescape"): (READERS[client.type(key)](client, key), client.pexpiretime(key))
            for key in client.scan_iter(count=1000)
        }


def holding(word, found):
    return sorted(key for key, value in found.items() if word in f"{key} {value}".lower())
