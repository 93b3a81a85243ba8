"""UDPipe 1's default tokeniser and tagger: `train MODEL FILE`, `tag|tokenize MODEL FILE`."""

import sys
from pathlib import Path

from ufal import udpipe


def train(model: str, path: str) -> None:
    reader, corpus = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(Path(path).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        corpus.push_back(sentence)
    stages = udpipe.Trainer.DEFAULT, udpipe.Trainer.DEFAULT, udpipe.Trainer.NONE
    error = udpipe.ProcessingError()
    trained = udpipe.Trainer.train("morphodita_parsito", corpus, udpipe.Sentences(), *stages, error)
    if error.occurred():
        sys.exit(error.message)
    Path(model).write_bytes(trained)


def apply(model: str, path: str, tag: bool) -> None:
    loaded = udpipe.Model.load(model)
    tagger = udpipe.Pipeline.DEFAULT if tag else udpipe.Pipeline.NONE
    pipeline = udpipe.Pipeline(loaded, "tokenize", tagger, udpipe.Pipeline.NONE, "conllu")
    sys.stdout.buffer.write(pipeline.process(Path(path).read_text("utf-8")).encode())


if __name__ == "__main__":
    action, model, path = sys.argv[1:]
    if action == "train":
        train(model, path)
    else:
        apply(model, path, tag=action == "tag")
