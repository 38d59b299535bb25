"""The bundled example: a recording of a real cluster, and a generated story of a fleet."""
