"""TeX as MathML, which a browser typesets with no script and no font to fetch."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "mover": 2, "munder": 2, "msubsup": 3, "munderover": 3}
TAGS = {
    "math", "semantics", "annotation", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msqrt", "mstyle", "mpadded",
    "mphantom", "menclose", "mtable", "mtr", "mtd", *_PARTS,
}  # fmt: skip
ATTRIBUTES = {
    "display", "encoding", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "fence", "form", "accent",
    "movablelimits", "minsize", "maxsize", "lspace", "rspace", "linethickness", "columnalign", "notation", "width",
}  # fmt: skip
_LONGEST = 2000
_MACRO = re.compile(r"\\(?:(?:re)?new|provide|def|let\b|Declare)")  # A few of these can expand without end.
_ALIGNED = re.compile(r"(\\(?:begin|end))\{aligned\}")


def typeset(tex: str, block: bool) -> str | None:
    """None where the result would be wrong, so that the TeX is shown instead. The TeX stays inside as a note."""
    if len(tex) > _LONGEST or _MACRO.search(tex):
        return None
    display = "block" if block else "inline"
    try:
        body = _markup(convert_to_element(_ALIGNED.sub(r"\1{align*}", tex), display=display)[0])
    except Exception:  # The converter's errors have no common base.
        return None
    note = f'<annotation encoding="application/x-tex">{escape(tex)}</annotation>'
    return f'<math display="{display}"><semantics>{body}{note}</semantics></math>'


def _markup(element: Element) -> str:
    """The converter's own output leaves text unescaped, and passes on commands that it does not know."""
    tag, text = element.tag, unescape(element.text or "")
    unknown = tag == "mi" and (text == "&" or re.match(r"\\\w", text))
    if tag not in TAGS or unknown or len(element) != _PARTS.get(tag, len(element)):
        raise ValueError(tag)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in ATTRIBUTES)
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_markup, element))}</{tag}>"
