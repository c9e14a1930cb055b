"""Word's equations and MathML as LaTeX, so that a power or a fraction keeps its shape."""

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
