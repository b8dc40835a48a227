"""All that only a rebuild of the bundled models needs. In scripts/, `python -m bundled --help` says how."""
