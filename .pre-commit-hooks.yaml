- id: termweave-check
  name: termweave check
  description: Fails on missing or stale translations, and on broken placeholders, tags, plural forms and terms.
  entry: termweave check
  language: python
  # A change to a source, a glossary or the lock concerns other files, so the whole project is checked.
  pass_filenames: false
  always_run: true
