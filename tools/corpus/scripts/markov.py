"""Count which word follows which, and score the text by those counts."""

import sys

followers: dict[str, dict[str, int]] = {}
with open(sys.argv[1]) as file:
    words = [word.strip(".,").lower() for line in file for word in line.split()]
for word, following in zip(words, words[1:]):
    counts = followers.setdefault(word, {})
    counts[following] = counts.get(following, 0) + 1
totals = {word: sum(counts.values()) for word, counts in followers.items()}
print(sum(followers[word][following] / totals[word] for word, following in zip(words, words[1:])))
