"""Word's equations, its EQ fields and MathML as LaTeX, so that a power or a fraction keeps its shape."""

import re

from comarker.formats.archives import Element, attribute, local_name

_MATHML = {
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "mover": "{0}^{{{1}}}",
    "munder": "{0}_{{{1}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mfrac": "\\frac{{{0}}}{{{1}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
    "semantics": "{0}",
}
_OMML_PARTS = {
    "sup": "^{{{}}}",
    "sub": "_{{{}}}",
    "lim": "_{{{}}}",
    "num": "\\frac{{{}}}",
    "den": "{{{}}}",
    "deg": "[{}]",
    "bar": "\\overline{{{}}}",
}
_EQ_TOKEN = re.compile(
    r"""(?P<switch>\\\*\s*(?:"[^"]*"|\w+)\s*|\\(?:[lrbfv]c)\s*\\.\s*|\\[a-z]+\s*(?:-?\d+\s*)?)|\\(?P<escaped>.)|.""",
    re.DOTALL | re.IGNORECASE,
)
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}


def mathml_text(node: Element) -> str:
    name, parts = local_name(node), [mathml_text(child) for child in node if local_name(child)]
    if name in _MATHML:
        return _MATHML[name].format(*parts, "", "", "")
    if name == "mfenced":
        return node.get("open", "(") + ",".join(parts) + node.get("close", ")")
    text = {"mtr": " & ", "mtable": " \\\\ "}.get(name, "").join(parts) or "".join(node.itertext()).strip()
    return f"\\sqrt{{{text}}}" if name == "msqrt" else text


def omml_text(node: Element) -> str:
    def sign(setting: str, default: str) -> str:
        found = node.find(f"{{*}}{name}Pr/{{*}}{setting}")
        return default if found is None else attribute(found, "val")

    name = local_name(node)
    if name == "t":
        return node.text or ""
    parts = [omml_text(child) for child in node if not local_name(child).endswith(("Pr", "del", "moveFrom"))]
    if name == "d":
        return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
    if name == "rad" and parts:
        return f"\\sqrt{''.join(parts[:-1])}{{{parts[-1]}}}"
    text = {"mr": " & ", "m": " \\\\ ", "eqArr": " \\\\ "}.get(name, "").join(parts)
    if name == "nary":
        return sign("chr", "∫") + text
    if name == "acc":
        return text + sign("chr", "\u0302")
    return text and _OMML_PARTS.get(name, "{}").format(text)


def eq_text(instruction: str) -> str:
    """From what follows EQ, such as `\\f(1,3)`. Raises ValueError for what Word would not draw."""
    # Semicolons part the elements where the decimal sign is a comma.
    separator = ";" if re.search(r"\\f\([^();]*;", instruction, re.IGNORECASE) else ","
    switches: list[str] = []
    levels: list[tuple[list[str], list[str]]] = [([], [""])]
    for token in _EQ_TOKEN.finditer(instruction):
        if token["switch"]:
            switches += [] if token[0][1] == "*" else ["".join(token[0][1:].lower().split())]
        elif token[0] == "(":
            levels.append((switches, [""]))
            switches = []
        elif token[0] == ")" and len(levels) > 1:
            drawn = _drawn(*levels.pop())
            levels[-1][1][-1] += drawn
        elif token[0] == separator and levels[-1][0]:
            levels[-1][1].append("")
        else:
            levels[-1][1][-1] += token["escaped"] or token[0]
    if len(levels) > 1 or switches:
        raise ValueError(instruction)  # not translated
    return levels[0][1][0].strip()


def _drawn(switches: list[str], elements: list[str]) -> str:
    if not switches:
        return f"({elements[0]})"
    options = {option[:2]: option[2:].removeprefix("\\") for option in switches[1:]}
    match switches[0], [element.strip() for element in elements]:
        case "f", [above, below]:
            return f"\\frac{{{above}}}{{{below}}}"
        case "r", [inside] | ["", inside]:
            return f"\\sqrt{{{inside}}}"
        case "r", [degree, inside]:
            return f"\\sqrt[{degree}]{{{inside}}}"
        case "s", [above, below]:
            return f"^{{{above}}}_{{{below}}}"
        case "o", [above, below] if "al" in options and not {above[:1], below[:1]} & {"^", "_"}:
            return f"^{{{above}}}_{{{below}}}"
        case "s", [inside]:
            return f"{'_' if 'do' in options else '^'}{{{inside}}}"
        case "i", [lower, upper, inside]:
            sign = (
                options.get("fc")
                or options.get("vc")
                or ("∑" if "su" in options else "∏" if "pr" in options else "∫")
            )
            return f"{sign}_{{{lower}}}^{{{upper}}}{inside}"
        case "b", _:
            left = options.get("bc") or options.get("lc") or "(" * ("rc" not in options)
            right = options.get("rc") or _CLOSING.get(left, left) * ("lc" not in options)
            return "".join([left.replace("{", "\\{"), ",".join(elements), right.replace("}", "\\}")])
        case "a", cells:
            width = int(options.get("co") or 1)
            return " \\\\ ".join(" & ".join(cells[n : n + width]) for n in range(0, len(cells), width))
        case "o", layers:  # one over another: the one on the line first
            return "".join(sorted(layers, key=lambda layer: layer.startswith(("^", "_"))))
        case "x", [inside]:
            shape = {"to": "overline", "bo": "underline"}.get("".join(options), "boxed")
            return f"\\{shape}{{{inside}}}"
        case "l" | "d", _:
            return ",".join(elements)
    raise ValueError(switches[0])  # not translated
