site_name: onoma
site_dir: build/site
dev_addr: 127.0.0.1:8001  # onoma serve has port 8000
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [docs/site_hooks.py]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md, src/onoma/models]
extra_css: [docs/site.css]
extra_javascript: [docs/site.js]

theme:
  name: material
  font: false  # it would come from another host
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"`/.]+'  # so that teach finds Tagger.teach

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - Overview: README.md
  - docs/install.md
  - docs/tutorial.md
  - How to:
      - Type a column: docs/how-to/type-a-column.md
      - Match and deduplicate names: docs/how-to/match-names.md
      - Find names in text: docs/how-to/find-names-in-text.md
      - List who is in documents: docs/how-to/list-who-is-in-documents.md
      - Mask names: docs/how-to/mask-names.md
      - docs/how-to/use-the-large-model.md
      - Use your own list of names: docs/how-to/use-your-own-names.md
      - docs/how-to/teach-the-classifier.md
      - docs/how-to/teach-the-tagger.md
      - docs/how-to/train-a-tagger.md
      - docs/how-to/measure-a-model.md
      - Use a browser: docs/how-to/use-the-page.md
      - Use data frames and scikit-learn: docs/how-to/use-data-frames.md
      - Use spaCy: docs/how-to/use-spacy.md
      - Use Spark: docs/how-to/use-spark.md
      - docs/how-to/compare-methods.md
      - Harvest labelled names: docs/how-to/harvest-names.md
      - Audit labelled names: docs/how-to/audit-names.md
      - docs/how-to/list-context-patterns.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/python.md
      - docs/reference/http-api.md
      - docs/reference/types.md
      - docs/reference/tables.md
      - docs/reference/documents.md
      - docs/reference/identifiers.md
      - docs/reference/dates-and-amounts.md
      - docs/reference/corpora.md
      - docs/reference/tokens.md
      - docs/reference/features.md
      - docs/reference/metrics.md
      - docs/reference/methods.md
      - docs/reference/limits.md
      - docs/reference/glossary.md
  - Evidence:
      - The classifier: docs/evidence/classifier.md
      - Columns: docs/evidence/columns.md
      - Matching: docs/evidence/matching.md
      - The tagger: docs/evidence/tagger.md
      - Masking: docs/evidence/masking.md
      - Dates and amounts: docs/evidence/dates-and-amounts.md
      - Who is who: docs/evidence/linking.md
      - The large model: docs/evidence/large.md
      - Documents, server, Spark and harvesting: docs/evidence/speed.md
      - The papers: docs/evidence/papers.md
      - docs/evidence/data.md
      - src/onoma/models/names.md
      - src/onoma/models/tagger.md
      - src/onoma/models/large.md
  - Project:
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs/architecture.md
