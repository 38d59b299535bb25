"""Seeded generators, shaped like the bundled recording. The fault run uses them too."""
