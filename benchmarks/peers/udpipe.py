"""UDPipe 1's default tagger on one column: `train MODEL FILE FIELD` or `tag MODEL FILE FIELD`."""

import sys
from pathlib import Path

from ufal import udpipe

from benchmarks.peers.crfsuite import COLUMNS, sentences

OPTIONS = ";".join(
    f"{verb}_{x}=0" for verb in ("use", "provide") for x in ("lemma", "xpostag", "feats")
)


def main(action: str, model: str, path: str, field: str) -> None:
    column, corpus = COLUMNS[field], udpipe.Sentences()
    tagger = udpipe.Model.load(model) if action == "tag" else None
    for rows in sentences(path):
        sentence = udpipe.Sentence()
        for row in rows:
            sentence.addWord(row[1]).upostag = "" if tagger else row[column]
        if tagger:
            tagger.tag(sentence, udpipe.Model.DEFAULT)
            for number, row in enumerate(rows, 1):
                row[column] = sentence.words[number].upostag
            sys.stdout.write("\n".join(map("\t".join, rows)) + "\n\n")
        else:
            corpus.push_back(sentence)
    if not tagger:
        stages = "none", OPTIONS, "none", udpipe.ProcessingError()
        trained = udpipe.Trainer.train("morphodita_parsito", corpus, udpipe.Sentences(), *stages)
        Path(model).write_bytes(trained)


if __name__ == "__main__":
    main(*sys.argv[1:])
