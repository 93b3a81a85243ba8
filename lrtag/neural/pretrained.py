"""A pretrained transformer, frozen, as a source of one vector for each word in its sentence."""

import os
from typing import Any

import numpy as np
import torch

from lrtag.data.arrays import Floats, Ints, batches, offsets_of, spans
from lrtag.data.corpus import Corpus
from lrtag.errors import DataError
from lrtag.neural.devices import device
from lrtag.neural.training import serial_torch
from lrtag.runtime.run import Run
from lrtag.runtime.threads import ordered_map

_DEPTH = 1 / 2  # the upper layers serve the pretraining task more than syntax
_LAYERS_MIXED = 3
_MAX_PIECES = 8  # a longer word keeps its first and last pieces
_MAX_WINDOW = 256
_SHORTEST_BATCH = 8  # a model over characters pools several of them
_BATCH = 768  # pieces


def _loaded(name: str, depth: float) -> tuple[Any, Any]:
    """The tokenizer and the lower layers of the encoder."""
    # Otherwise the library asks the Hub to convert a repository that lacks safetensors.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    import transformers

    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    safe = {"trust_remote_code": False}
    config = library.AutoConfig.from_pretrained(name, **safe)
    if config.model_type == "xmod" and not config.default_language:
        message = "X-MOD needs a language. Save a copy with default_language in its config.json."
        raise DataError(message, name)
    config.num_hidden_layers = max(1, round(depth * config.num_hidden_layers))
    tokenizer = library.AutoTokenizer.from_pretrained(name, add_prefix_space=True, **safe)
    options = {"use_safetensors": True, "dtype": torch.float32, "output_loading_info": True}
    model, report = library.AutoModel.from_pretrained(name, config=config, **options, **safe)
    unused = ("pooler.", "decoder.")
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise DataError(
            f"its file lacks {len(missing)} of the encoder's weights, such as {missing[0]}. "
            "Download it again, or choose another encoder.",
            name,
        )
    return tokenizer, model.get_encoder() if hasattr(model, "decoder") else model


class Transformer:
    def __init__(self, name: str, run: Run, for_meaning: bool = False) -> None:
        """`name` is a Hugging Face model or a folder. Only safetensors are read, and no code."""
        self._run, self._device = run, device(run, large_model=True)
        try:
            self._tokenizer, model = _loaded(name, 1 if for_meaning else _DEPTH)
            self._model = model.to(self._device)
            tokens = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
            self._opening, self._closing = ([] if token is None else [token] for token in tokens)
            longest = getattr(model.config, "max_position_embeddings", 512)
            self._window = min(_MAX_WINDOW, longest - 4)
            # A model that cannot encode plain text fails now, and not after the pretraining.
            with serial_torch():
                self._states([np.array([self._tokenizer.unk_token_id or 0])])
        except DataError:
            raise
        except Exception as error:  # the library has many classes of error, and no common one
            reason = str(error).strip().partition("\n")[0]
            raise DataError(
                f"cannot load this encoder, which must be a Hugging Face name or a folder with "
                f"safetensors and without code of its own. {reason}",
                name,
            ) from error

    def vectors(self, corpus: Corpus) -> Floats:
        """Per word, the mean state of its pieces and the state of its last piece."""
        half, unknown = min(_MAX_PIECES, self._window) // 2, [self._tokenizer.unk_token_id or 0]
        words = [[word[:200]] for word in corpus.types]
        split = self._tokenizer(words, is_split_into_words=True, add_special_tokens=False)
        by_type = [p[:half] + p[half:][-half:] or unknown for p in split["input_ids"]]
        sizes = np.array(list(map(len, by_type)))
        ids = np.concatenate(by_type)[spans(offsets_of(sizes)[corpus.ids], sizes[corpus.ids])]
        starts = offsets_of(sizes[corpus.ids])  # of each word among the pieces
        windows = [
            (first + begin, first + end)
            for first, stop in zip(corpus.offsets[:-1], corpus.offsets[1:], strict=True)
            for begin, end in batches(starts[first : stop + 1], self._window)
            if end > begin
        ]
        windows.sort(key=lambda window: starts[window[0]] - starts[window[1]])
        lengths = [starts[stop] - starts[first] for first, stop in windows]
        groups = [windows[first:stop] for first, stop in batches(offsets_of(lengths), _BATCH)]
        result = np.empty((corpus.size, 2 * self._model.config.hidden_size), np.float16)

        def encode(group: list[tuple[int, int]]) -> None:
            states = self._states([ids[starts[first] : starts[stop]] for first, stop in group])
            for row, (first, stop) in zip(states, group, strict=True):
                bounds = starts[first : stop + 1] - starts[first]
                sums = np.add.reduceat(row[: bounds[-1]], bounds[:-1])
                result[first:stop] = np.hstack(
                    [sums / np.diff(bounds)[:, None], row[bounds[1:] - 1]]
                )

        with serial_torch():
            done = ordered_map(
                encode, groups, self._run.threads if self._device.type == "cpu" else 1
            )
            for _ in self._run.steps(f"Encoding {corpus.size:,} words", len(groups)):
                next(done)
        return result

    @torch.inference_mode()
    def _states(self, windows: list[Ints]) -> Floats:
        torch.set_num_threads(1)
        rows = [torch.tensor([*self._opening, *window, *self._closing]) for window in windows]
        padding = self._tokenizer.pad_token_id or 0
        ids = torch.nn.utils.rnn.pad_sequence(rows, True, padding)
        ids = torch.nn.functional.pad(
            ids, (0, max(0, _SHORTEST_BATCH - ids.shape[1])), value=padding
        )
        mask = torch.arange(ids.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]
        layers = self._model(
            input_ids=ids.to(self._device),
            attention_mask=mask.long().to(self._device),
            output_hidden_states=True,
        ).hidden_states
        layers = [layer for layer in layers if layer.shape[1] == ids.shape[1]]  # not pooled ones
        mixed = torch.stack(layers[-_LAYERS_MIXED:]).mean(dim=0)
        return mixed[:, len(self._opening) :].numpy(force=True)
