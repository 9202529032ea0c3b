"""The benchmark of the catalog server."""
