"""Prints the millions of pairs that gensim's skip-gram trains per second: `RAW`.

Width 100, five negatives and two threads; no word is dropped, so the pairs can be counted.
"""

import sys
import time

from gensim.models import Word2Vec

WINDOW = 5

options = {"vector_size": 100, "negative": 5, "workers": 2, "min_count": 1, "sample": 0}
model = Word2Vec(sg=1, window=WINDOW, shrink_windows=False, **options)
model.build_vocab(corpus_file=sys.argv[1])
started = time.perf_counter()
model.train(corpus_file=sys.argv[1], total_words=model.corpus_total_words, epochs=1)
seconds = time.perf_counter() - started
with open(sys.argv[1], encoding="utf-8") as lines:
    lengths = [len(line.split()) for line in lines]
pairs = sum(2 * max(0, length - gap) for length in lengths for gap in range(1, WINDOW + 1))
print(pairs / seconds / 1e6)
