"""Word's old formats, as a docx."""

from pathlib import Path
from tempfile import TemporaryDirectory

from comarker.formats.archives import attribute, local_name, parse_xml, serialised, zipped
from comarker.wording import Message

_SEALED_DOCX = "EncryptedPackage".encode("utf_16_le")
"""A docx with a password is kept in the same kind of file as a .doc."""
_LINK = b'<Relationships><Relationship Id="a" Type="officeDocument" Target="a.xml"/></Relationships>'


def as_docx(data: bytes) -> bytes:
    """Raises ValueError with the cause."""
    import doc2docx
    from doc2docx.errors import EncryptedDocumentError

    with TemporaryDirectory() as folder:  # the converter takes only paths; this one is private
        old, new = Path(folder, "essay.doc"), Path(folder, "essay.docx")
        old.write_bytes(data)
        try:
            doc2docx.convert(old, new)
        except Exception as error:  # a damaged file can fail anywhere in it
            if isinstance(error, EncryptedDocumentError) or _SEALED_DOCX in data:
                raise ValueError(Message("it has a password")) from error
            raise ValueError(
                Message("it is damaged, has a password, or is too old a .doc; save it again as docx")
            ) from error
        return new.read_bytes()


def xml_as_docx(data: bytes) -> bytes:
    """Word 2003's XML is a docx's, but has its headers, notes, comments and deletions inside the body."""
    root = parse_xml(data)
    for element in [*root.iter("{*}hdr", "{*}ftr", "{*}footnote", "{*}endnote", "{*}annotation")]:
        if local_name(element) != "annotation" or attribute(element, "type") != "Word.Insertion":
            element.clear()
    return zipped({"_rels/.rels": _LINK, "a.xml": serialised(root)})
