"""Profiles that a test has edited."""

import hashlib


def seal(path):
    """Gives a profile of format 2 the checksum that docs/internals/profile-format.md describes."""
    image = path.read_bytes()
    path.write_bytes(image[:2016] + hashlib.sha256(image[:2016] + image[2048:]).digest() + image[2048:])
