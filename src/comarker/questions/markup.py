"""HTML and LaTeX as the plain text that a person would type for them."""

import html
import re

_TAG = re.compile(
    r"</?(?:p|br|div|span|b|i|u|dot|em|strong|font|a|ul|ol|li|table|tbody|thead|tr|td|th|pre|code|h[1-6]|hr|o:p)"
    r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+))*\s*/?>""",
    re.IGNORECASE,
)
_CLOSED = re.compile(r"</\w|<br\s*/?>", re.IGNORECASE)
_INLINE = re.compile(r"</?(?:span|b|i|u|dot|em|strong|font|a|code)\b", re.IGNORECASE)
_RAISED = re.compile(r"<su([pb])\b[^<>]*>([^<>]*)</su[pb]>", re.IGNORECASE)
_IMAGE = re.compile(
    r"""<img\b[^<>]*?\bsrc\s*=\s*["']?([^"'\s<>]+)[^<>]*>|!\[[^\]]*\]\(([^)]+)\)""", re.IGNORECASE
)
_ENTITY = re.compile(r"&#?\w+;")

_SYMBOLS = dict(
    pair.split(":", 1)
    for pair in """times:* cdot:* ast:* div:/ pm:± mp:∓ le:≤ leq:≤ leqslant:≤ ge:≥ geq:≥ geqslant:≥ ne:≠ neq:≠
    lt:< gt:> textless:< textgreater:> approx:≈ sim:~ equiv:≡ cong:≅ infty:∞ in:∈ notin:∉ cap:∩ cup:∪ subset:⊂
    subseteq:⊆ supset:⊃ emptyset:∅ varnothing:∅ angle:∠ triangle:△ bigtriangleup:△ vartriangle:△ perp:⊥ bot:⊥
    parallel:∥ circ:° degree:° prime:' textquotesingle:' mid:| vert:| textbar:| cdots:… ldots:… dots:… to:→
    rightarrow:→ Rightarrow:⇒ leftarrow:← square:□ oplus:⊕ otimes:⊗ neg:¬ wedge:∧ vee:∨ forall:∀ exists:∃
    sum:∑ int:∫ partial:∂ sqrt:√ alpha:α beta:β gamma:γ delta:δ epsilon:ε varepsilon:ε eta:η theta:θ lambda:λ
    mu:μ nu:ν xi:ξ pi:π rho:ρ sigma:σ tau:τ phi:φ varphi:φ chi:χ psi:ψ omega:ω Gamma:Γ Delta:Δ Theta:Θ
    Sigma:Σ Phi:Φ Omega:Ω lbrace:❴ rbrace:❵ dfrac:\\frac tfrac:\\frac cfrac:\\frac frac:\\frac
    textsuperscript:^ textsubscript:_ overrightarrow:\\vec bar:\\overline""".split()
) | dict.fromkeys(
    """left right big Big bigg Bigg mathrm mathbf mathit mathsf mathbb text textbf textit textrm rm bf it emph
    boldsymbol operatorname displaystyle limits uline underline mbox textbackslash textasciitilde""".split(),
    "",
)
LATEX_SIGNS = {name: sign for name, sign in _SYMBOLS.items() if not sign.isascii() and name[:3] != "var"}
UNDERLINED = re.compile(r"<(?:u|dot)>([^<>]+)</(?:u|dot)>|\\(?:underline|uline)\{([^{}]+)\}")
"""What is underlined, or has emphasis dots under it."""
_SPACING = re.compile(r"\\[hv]space\*?\{[^{}]*\}|\\q?quad|\\[\\,;:! ()\[\]]|~|\$")
_COMMAND = re.compile(r"\\([A-Za-z]+|[%#&_{}])")
_ESCAPED = {"{": "❴", "}": "❵"}
_LAST_FRACTION = re.compile(r"\\frac\s*(?:\{([^{}]*)\}|(\w))\s*(?:\{([^{}]*)\}|(\w))")
_ARGUMENT = re.compile(r"([\^_√]|\\(?!frac)[a-z]+)\s*\{([^{}]*)\}")
_BARE_GROUP = re.compile(r"(?<!\\frac)(?<!\})\{([^{}]*)\}")
_IS_LATEX = re.compile(r"\\[A-Za-z(\[]|\$[^$]*\$|[\^_]\{")
_ATOM = re.compile(r"\s*(?:[\d.]+|[^\W\d](?:[\^_]\w+)?|√\w+|[°']+)?\s*")
MAX_NESTING = 12


def _atom(text: str) -> str:
    """In brackets, unless it is one number or letter."""
    return text.strip() if _ATOM.fullmatch(text) else f"({text})"


def without_html(text: str) -> str:
    """Only known tags go, and only where one is closed, so that `a<b and c>d` and `<stdio.h>` stay."""
    if "<" in text or "![" in text:
        text = _IMAGE.sub(lambda image: f"[missing picture {(image[1] or image[2]).replace(']', '')}]", text)
        if _CLOSED.search(text):
            text = _TAG.sub(lambda tag: "" if _INLINE.match(tag[0]) else " ", text)
            text = _RAISED.sub(lambda part: f"{'^' if part[1] in 'pP' else '_'}{_atom(part[2])} ", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _command(command: re.Match[str]) -> str:
    name = command[1]
    return _SYMBOLS.get(name, f" \\{name} ") if name.isalpha() else _ESCAPED.get(name, name)


def _fraction(found: re.Match[str]) -> str:
    # The leading space keeps 3½ apart from 31/2.
    return f" {_atom(found[1] or found[2] or '')}/{_atom(found[3] or found[4] or '')} "


def without_latex(text: str) -> str:
    if not _IS_LATEX.search(text):
        return text
    text = _COMMAND.sub(_command, _SPACING.sub(" ", text))
    text = re.sub(r"(?<=\\frac)\s+|(?<=\})\s+(?=\{)", "", text)
    for _ in range(MAX_NESTING):  # from the inside out
        if "{" not in text and "\\frac" not in text:
            break
        text = _ARGUMENT.sub(lambda found: f"{found[1]}{_atom(found[2])} ", text)
        text = _BARE_GROUP.sub(r"\1", _LAST_FRACTION.sub(_fraction, text))
    return text.replace("\\", "").replace("❴", "{").replace("❵", "}")
