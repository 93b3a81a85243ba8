# The two passes of Magistry, Ligozat and Rosset (2018), a command for each stage.
# The result tags exactly like that of `lrtag build --recipe mse`.
#
#   make GOLD=train.conllu RAW=raw.txt TEST=test.conllu OUT=work

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:

GOLD ?= ../afrikaans/train.conllu
RAW ?= ../afrikaans/raw.txt
TEST ?= ../afrikaans/test.conllu
OUT ?= build
FIELD ?= upos

$(OUT)/score.txt: $(OUT)/tagger2.lrtag $(TEST)
	lrtag tag -m $< $(TEST) | lrtag eval $(TEST) - --field $(FIELD) -o $@
	head -2 $@

# The first pass sees morphs and forms; the second also sees the first tagger's tags.
$(OUT)/text1.conllu: $(RAW)
	mkdir -p $(OUT)
	lrtag segment $< -o $@

$(OUT)/text2.conllu: $(OUT)/text1.conllu $(OUT)/tagger1.lrtag
	lrtag tag -m $(OUT)/tagger1.lrtag $< -o $@

$(OUT)/mse1.npy: CUES := form,morph
$(OUT)/mse2.npy: CUES := paper
$(OUT)/mse1.npy $(OUT)/mse2.npy: $(OUT)/mse%.npy: $(OUT)/text%.conllu
	lrtag extract-cues $< --cues $(CUES) --field $(FIELD) | lrtag train-mse -o $@

$(OUT)/mimick1.lrtag $(OUT)/mimick2.lrtag: $(OUT)/mimick%.lrtag: $(OUT)/mse%.npy
	lrtag mimick $< --save $@

$(OUT)/tagger1.lrtag $(OUT)/tagger2.lrtag: $(OUT)/tagger%.lrtag: $(OUT)/mimick%.lrtag $(GOLD)
	lrtag train-tagger $(GOLD) --arch lample --field $(FIELD) \
	  --vectors $(OUT)/mse$*.npy --mimick $< -o $@
