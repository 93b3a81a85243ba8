"""What a file's name promises about its content."""

import os
from collections.abc import Collection

from lrtag.errors import UsageError
from lrtag.formats.streams import StrPath, suffix_of

# Suffixes that other programs take at their word. Others, such as .txt or .out, promise nothing.
_TELLING = frozenset(
    f".{suffix}"
    for suffixes in (
        "conllu conll conllup csv tsv tab json jsonl yaml xml html htm tei rtf pdf tex",
        "xlsx xls xlsm ods doc docx odt flextext eaf lift vrt vert usfm sfm usx textgrid",
        "lrtag npy npz vec pkl pickle safetensors parquet sqlite h5",
        "png svg jpg jpeg gif tif tiff eps zip 7z rar tar tgz lz lz4 lzma br z",
    )
    for suffix in suffixes.split()
)


def require_suffix(path: StrPath, content: str, suffixes: Collection[str]) -> None:
    """Refuse a name that promises something other than `content`, which these suffixes suit."""
    if (suffix := suffix_of(path)) in _TELLING and suffix not in suffixes:
        suitable = " or ".join(suffixes)
        raise UsageError(
            f"{os.fspath(path)}: {content} cannot be written as a {suffix} file. "
            f"Choose a name that ends in {suitable}."
        )
