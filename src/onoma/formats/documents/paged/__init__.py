"""Documents whose text lies at places on pages: PDFs and images. Start at pdf.py."""
