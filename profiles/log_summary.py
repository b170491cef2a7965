"""log_summary.py LINES: makes up a web server's log, then parses it and prints its slowest pages as JSON."""

import json
import random
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

LINE = re.compile(r'(\S+) "(\w+) (\S+) HTTP/1\.1" (\d{3}) (\d+)')


def made_up_log(lines: int) -> Iterator[str]:
    chance = random.Random(1)
    for _ in range(lines):
        client, page = chance.randrange(256), int(chance.paretovariate(0.8)) % 500
        yield f'192.0.2.{client} "GET /page/{page} HTTP/1.1" 200 {chance.expovariate(1 / (20 + page)):.0f}'


def slowest_pages(log: Iterable[str]) -> dict[str, float]:
    milliseconds = defaultdict(list)
    for line in log:
        if match := LINE.fullmatch(line):
            milliseconds[match[3]].append(int(match[5]))
    medians = {page: statistics.median(times) for page, times in milliseconds.items()}
    return dict(sorted(medians.items(), key=lambda item: -item[1])[:3])


if __name__ == "__main__":
    print(json.dumps(slowest_pages(made_up_log(int(sys.argv[1])))))
