"""Reads each kind of document. Only the reading process imports this."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress

import mammoth
import pypdfium2

from plait.support.errors import PlaitError, describe, shorten
from plait.tools.knowledge.documents import KINDS, MAX_BYTES, MAX_TEXT, Kind
from plait.tools.knowledge.passages import Passage, Reading, by_heading, by_line, cut
from plait.tools.project.paths import Project
from plait.tools.web_page.converter import Converter
from plait.tools.web_page.markdown import page_as_markdown

_MAX_WORD_MARKUP = 50_000_000
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # Word wraps an encrypted document in its old format.
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_MOST_PAGES_NAMED = 10
_TOO_LONG = "It holds too much text. Split it up."


def read(project: Project, path: str, suffix: str) -> Reading:
    kind = KINDS[suffix]
    try:
        return _READERS[kind](project.read_bytes(project.resolve(path), MAX_BYTES[kind]))
    except PlaitError as error:
        return Reading(problem=str(error))
    except OSError as error:
        return Reading(problem=f"It cannot be read ({error.strerror or error}).")
    except Exception as error:
        cause = shorten(describe(error), 100)
        return Reading(problem=f"It is damaged, or not a {suffix} file ({cause}). Save it again.")


def _text_of(content: bytes) -> str:
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return _with_plain_spacing(content.decode("utf-8-sig"))
    raise PlaitError("It is not UTF-8 text, or holds NUL bytes. Save it as plain UTF-8.")


def _with_plain_spacing(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def _markup(html: bytes, charset: str | None = None) -> Reading:
    markdown = _with_plain_spacing(page_as_markdown(html, charset, "", Converter(whole=True)))
    if len(markdown) > MAX_TEXT:
        raise PlaitError(_TOO_LONG)
    passages = [Passage(each.text, heading=each.heading) for each in by_heading(markdown)]
    return Reading(passages, "" if passages else "It has no text. Pictures are not read.")


def _word(content: bytes) -> Reading:
    if content.startswith(_OFFICE_CONTAINER):
        raise PlaitError(
            "It is encrypted, or in Word's old format. Save it as .docx with no password."
        )
    file = io.BytesIO(content)
    parts = zipfile.ZipFile(file).infolist()
    if sum(part.file_size for part in parts if "/media/" not in part.filename) > _MAX_WORD_MARKUP:
        raise PlaitError(_TOO_LONG)
    converted = mammoth.convert_to_html(
        file, convert_image=lambda image: [], style_map="p[style-name='Title'] => h1:fresh"
    )
    return _markup(converted.value.encode(), "utf-8")


def _pdf(content: bytes) -> Reading:
    passages, blank, length = [], [], 0
    with _open_pdf(content) as pdf:
        for number, page in enumerate(pdf, 1):
            # PDFium puts this character where a hyphen broke a word at the end of a line.
            text = page.get_textpage().get_text_bounded().replace("\x02", "")
            if (length := length + len(text)) > MAX_TEXT:
                raise PlaitError(_TOO_LONG)
            pieces = cut(_with_plain_spacing(text))
            passages += [Passage(piece, f"page {number}") for _, piece in pieces]
            if not text.strip() and any(page.get_objects()):
                blank.append(str(number))
            page.close()
    remedy = "If it is a scan, run text recognition (OCR) on it."
    if not passages:
        raise PlaitError(f"It has no text. {remedy}")
    pages = ", ".join(blank[:_MOST_PAGES_NAMED]) + (", …" if blank[_MOST_PAGES_NAMED:] else "")
    return Reading(passages, pages and f"Only these pages, which have no text: {pages}. {remedy}")


def _open_pdf(content: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise PlaitError("It is encrypted. Save a copy with no password.") from error
        raise


_READERS: dict[Kind, Callable[[bytes], Reading]] = {
    "markdown": lambda content: Reading(list(by_heading(_text_of(content)))),
    "text": lambda content: Reading(list(by_line(_text_of(content)))),
    "html": _markup,
    "word": _word,
    "pdf": _pdf,
}
