"""UDPipe 1 on UPOS, XPOS, FEATS and LEMMA: `train MODEL FILE` or `tag MODEL FILE`.

As in its authors' models for the CoNLL shared tasks, one model tags and a second one lemmatises.
"""

import sys
from pathlib import Path

from ufal import udpipe

TAGGER = (
    "templates_1=tagger;guesser_suffix_rules_1=8;guesser_enrich_dictionary_1=6;"
    "guesser_prefixes_max_1=0;use_lemma_1=0;use_xpostag_1=1;use_feats_1=1;"
    "provide_lemma_1=0;provide_xpostag_1=1;provide_feats_1=1;prune_features_1=0"
)
LEMMATIZER = (
    "templates_2=lemmatizer;guesser_suffix_rules_2=8;guesser_enrich_dictionary_2=4;"
    "guesser_prefixes_max_2=4;use_lemma_2=1;use_xpostag_2=0;use_feats_2=0;"
    "provide_lemma_2=1;provide_xpostag_2=0;provide_feats_2=0;prune_features_2=0"
)


def train(model: str, text: str) -> None:
    reader, corpus = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(text)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        corpus.push_back(sentence)
    stages = "none", f"models=2;{TAGGER};{LEMMATIZER}", "none", udpipe.ProcessingError()
    trained = udpipe.Trainer.train("morphodita_parsito", corpus, udpipe.Sentences(), *stages)
    Path(model).write_bytes(trained)


def tag(model: str, text: str) -> None:
    loaded, stages = udpipe.Model.load(model), udpipe.Pipeline
    pipeline = udpipe.Pipeline(loaded, "conllu", stages.DEFAULT, stages.NONE, "conllu")
    sys.stdout.write(pipeline.process(text))


if __name__ == "__main__":
    action, model, path = sys.argv[1:]
    {"train": train, "tag": tag}[action](model, Path(path).read_text("utf-8"))
