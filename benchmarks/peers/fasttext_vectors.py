"""fastText skip-gram with its defaults, on two threads: `RAW [CONLLU]...`.

With CoNLL-U files, prints a .vec with a row for each of their words, so that n-grams count.
"""

import sys

import fasttext

from benchmarks.peers.crfsuite import sentences

model = fasttext.train_unsupervised(sys.argv[1], "skipgram", thread=2, verbose=0)
if words := sorted({row[1] for path in sys.argv[2:] for rows in sentences(path) for row in rows}):
    print(len(words), model.get_dimension())
    for word in words:
        print(word.replace(" ", "\u00a0"), *model.get_word_vector(word))
