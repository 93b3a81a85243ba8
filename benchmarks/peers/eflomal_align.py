"""eflomal on lower-cased text: `SOURCE TARGET STEM_LENGTH`, with 0 for whole words.

Prints three tab-separated symmetrisations: intersection, grow-diag and grow-diag-final-and.
"""

import sys
import tempfile
from pathlib import Path

import eflomal

from lrtag.alignment.symmetrize import symmetrize
from lrtag.formats import link_files, pharaoh
from lrtag.formats.streams import Source

source, target = (Path(path).read_text().lower().split("\n")[:-1] for path in sys.argv[1:3])
aligner = eflomal.Aligner(source_prefix_len=int(sys.argv[3]), target_prefix_len=int(sys.argv[3]))
with tempfile.TemporaryDirectory() as folder:
    files = f"{folder}/forward", f"{folder}/reverse"
    aligner.align(source, target, links_filename_fwd=files[0], links_filename_rev=files[1])
    directions = [link_files.read_any(Source(file)) for file in files]
columns = [
    "".join(pharaoh.render(symmetrize(*directions, method))).split("\n")[:-1]
    for method in ("intersect", "grow-diag", "grow-diag-final-and")
]
sys.stdout.writelines("\t".join(row) + "\n" for row in zip(*columns, strict=True))
