"""From the names in documents to the people, organisations and other things that they name."""
