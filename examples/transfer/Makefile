# Every row of the table in Zennaki, Semmar and Besacier (2016), for any parallel corpus.
# SOURCE has UPOS and Supersense, TARGET is its translation, and TEST has the target's supersenses.
# With DEV, the weights of the combinations are fitted on that file; without it they are equal.
#
#   make SOURCE=en.conllu TARGET=it.txt TEST=test.conllu DEV=dev.conllu OUT=work

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

SOURCE ?= ../afrikaans/parallel.en.conllu
TARGET ?= ../afrikaans/parallel.af.txt
TEST ?= ../afrikaans/senses.conllu
DEV ?=
ALIGN ?=
OUT ?= build

RNNS := rnn-sst rnn-in rnn-h1 rnn-h2
ROWS := projection $(RNNS) $(RNNS:%=projection+%)

$(OUT)/table.tsv: $(ROWS:%=$(OUT)/%.score)
	cat $^ | tee $@

# A row's name lists its models. The projected POS tagger replaces any gold tags in TEST.
.SECONDEXPANSION:
models = $(patsubst %,$(OUT)/%.lrtag,$(subst +, ,$(1)))
$(OUT)/%.score: $$(call models,$$*) $(OUT)/pos.lrtag $(TEST) $(DEV)
	lrtag tag -q $(addprefix -m ,$(call models,pos+$*)) --lang target \
	  $(if $(findstring +,$*),$(DEV:%=--dev %)) $(TEST) \
	  | lrtag eval $(TEST) - --field Supersense --labelled-only \
	  | awk -F '\t' 'NR == 2 { print "$*\t" $$2 }' > $@

$(OUT)/projected.conllu: $(SOURCE) $(TARGET) $(ALIGN)
	mkdir -p $(OUT)
	lrtag project $(ALIGN:%=--align %) $(SOURCE) $(TARGET) -o $@

$(OUT)/pos.lrtag: $(OUT)/projected.conllu
	lrtag train-tagger $< --arch tnt -o $@

$(OUT)/projection.lrtag: $(OUT)/projected.conllu
	lrtag train-tagger $< --arch tnt --field Supersense -o $@

$(OUT)/cooc.npy: $(SOURCE) $(TARGET)
	mkdir -p $(OUT)
	lrtag encode-cooc source=$(SOURCE) target=$(TARGET) -o $@

$(RNNS:%=$(OUT)/%.lrtag): $(OUT)/rnn-%.lrtag: $(OUT)/cooc.npy
	lrtag train-rnn $(SOURCE) --cooc $< --published --field Supersense \
	  $(addprefix --pos ,$(filter-out sst,$*)) -o $@
