"""Documents of each kind, written by the libraries that people use for them."""

import io
from email.message import EmailMessage

import docx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

SAME_EVERYWHERE = [
    "Lena Ortiz met Devlin Brightwater in Madrid on Monday.",
    "Then Ortiz left. Call +44 20 7946 0958 or write to desk@example.org.",
    "Orbán Viktor szerint ez nem igaz.",
    "Ezt tegnap mondták el Orbán Viktornak is.",
    "Nobody came to the meeting.",
]
"""The texts on which every front end must agree."""


def pdf(*pages, password=None):
    """Each page is a text, or None for a picture."""
    canvas = Canvas(stream := io.BytesIO(), encrypt=password)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 72, 72)
        for number, line in enumerate((page or "").splitlines()):
            canvas.drawString(72, 770 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def word(*paragraphs, edit=lambda document: None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    edit(document)
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def mail(body, sender="Lena Ortiz <lena.ortiz@example.org>", html=None, attachments=(), **options):
    message = EmailMessage()
    message["From"], message["Subject"], message["X-Mailer"] = sender, "Notes", "Helvetica Mail"
    message.set_content(body, **options)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in attachments:
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
