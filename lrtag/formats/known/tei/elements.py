"""What each of TEI's elements means for the running text."""

from lrtag.formats.native.markup import COMMENT, Node


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These are read piece by piece, so that a large document streams.
DIVISIONS = _names("TEI TEI.2 teiCorpus teiCorpus.2 text group front body back div") | {
    f"div{level}" for level in range(8)
}
TOKENS = _names("w pc")
# No part of the text: metadata, page furniture, what was struck out, events, identifiers.
NOT_TEXT = {COMMENT} | _names(
    "teiHeader facsimile sourceDoc standOff fsdDecl fw del surplus gap desc figDesc linkGrp "
    "spanGrp interpGrp interp span fs timeline incident kinesic vocal pause shift rdg rdgGrp wit "
    "witDetail formula certainty precision respons index metamark binaryObject graphic media "
    "speaker listPerson listPlace listOrg listEvent listBibl biblStruct biblFull msDesc "
    "idno code ident gi att val tag"
)
# Text of its own, around which a sentence goes on.
ASIDES = _names("note stage figure bibl witStart witEnd")
# The body of the text, and the lesser blocks around it. Each may hold sentences.
MAIN_BLOCKS = _names("p ab l u")
BLOCKS = MAIN_BLOCKS | _names(
    "head item cell label titlePart castItem trailer byline dateline salute signed opener closer "
    "docAuthor docEdition docImprint addrLine"
)
# These hold blocks, and no text of their own.
GROUPS = DIVISIONS | _names(
    "sp spGrp lg list table row castList castGroup docTitle titlePage argument epigraph cit "
    "floatingText postscript address set figure annotationBlock"
)
BREAKS = _names("lb pb cb gb milestone space pause gap")
UNSPLIT = _names("g c am ex")  # cannot hold a token
IN_TOKEN = {COMMENT} | UNSPLIT
IN_WORD = IN_TOKEN | _names(
    "hi q seg add corr damage del orig reg restore sic supplied surplus unclear choice subst abbr "
    "expan lb pb cb gb milestone anchor fw gap space"
)

_EDITED = ("corr", "reg", "expan")


def chosen_branch(choice: Node) -> list[Node]:
    """The branch that has tokens; or else the editor's reading; or else the first."""
    branches = [child for child in choice.children if child.tag != COMMENT]
    return sorted(branches, key=lambda node: (not has_tokens(node), node.tag not in _EDITED))[:1]


def has_tokens(node: Node) -> bool:
    return node.tag in TOKENS or any(map(has_tokens, node.children))


def joins_words(node: Node) -> bool:
    """A line or page break inside a word."""
    return node.tag in BREAKS and node.get("break") == "no"


def token_text(node: Node) -> str:
    if node.tag in NOT_TEXT or node.tag in ASIDES:
        return ""
    if node.tag == "choice":
        return "".join(map(token_text, chosen_branch(node)))
    text = node.text
    for child in node.children:
        if joins_words(child):
            text = text.rstrip() + child.tail.lstrip()
        else:
            text += token_text(child) + child.tail
    # White space between morphs is only indentation.
    return "".join(text.split()) if node.all("m") else text
